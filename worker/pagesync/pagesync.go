// Package pagesync gives each linked project a page, and keeps the issue
// bullets of pages in step with their ledger.
package pagesync

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"bdx/activities/ledger"
	"bdx/models"
	"bdx/models/store"
)

const (
	// perSweep bounds the bullets that a page gains at a time, so that a backlog
	// does not flood it.
	perSweep = 50
	// sweepEvery is how often a page is swept when nothing changes.
	sweepEvery = 5 * time.Minute
	// rest spaces the sweeps, however fast a ledger changes.
	rest = 250 * time.Millisecond
)

// Sync sweeps each page at the start, when its folder or its mirrored ledger
// changes, and every five minutes.
type Sync struct {
	Store   *store.Store
	Ledgers *ledger.Ledgers
	// Loaded reports whether the mirror has read every ledger once.
	Loaded func() bool
	Log    *slog.Logger

	swept map[source]bool
}

// source is a page, and the state of the ledger that it was swept against.
type source struct {
	pageID, dir string
	revision    int64
}

// MakePages gives each linked project a page of its own name.
func (s *Sync) MakePages(ctx context.Context) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		projects, err := tx.Projects()
		for _, p := range projects {
			if _, missing := tx.Page(p.ID); p.Dir != "" && models.CodeOf(missing) == models.NotFound && err == nil {
				_, err = tx.CreatePage(models.LedgerName, p.ID, models.Metadata{FS: models.Folder{Path: p.Dir}})
			}
		}
		return err
	})
}

// Run sweeps until ctx ends.
func (s *Sync) Run(ctx context.Context) error {
	changed, stop := s.Store.Subscribe(store.TopicIssues, store.TopicProjects, store.TopicPages)
	defer stop()
	for all := time.Tick(sweepEvery); ctx.Err() == nil; time.Sleep(rest) {
		if !s.Loaded() {
			continue
		}
		if err := s.sweepChanged(ctx); err != nil && ctx.Err() == nil {
			s.Log.Warn("pages could not be brought up to date with their ledgers", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		case <-all:
			clear(s.swept)
		}
	}
	return nil
}

func (s *Sync) sweepChanged(ctx context.Context) error {
	r := s.Store.Read(ctx)
	pages, pagesErr := r.Pages()
	revisions, err := r.IssueRevisions()
	if err := errors.Join(pagesErr, err); err != nil {
		return err
	}
	swept := map[source]bool{}
	for _, page := range pages {
		folder := page.Metadata.FS
		if folder.Path == "" || folder.Host != "" {
			continue
		}
		at := source{page.ID, folder.Path, revisions[page.ProjectID]}
		if swept[at] = s.swept[at]; !swept[at] {
			var sweepErr error
			swept[at], sweepErr = s.sweep(ctx, page)
			err = errors.Join(err, sweepErr)
		}
	}
	s.swept = swept
	return err
}

// sweep reports false for a stale ledger, whose mirror may be behind the page.
func (s *Sync) sweep(ctx context.Context, page models.Page) (done bool, err error) {
	if page.ProjectID == "" {
		return s.sweepFolder(ctx, page)
	}
	r := s.Store.Read(ctx)
	project, err := r.Project(page.ProjectID)
	if err != nil || project.Ledger.Stale != "" {
		return false, err
	}
	// This looks through the whole ledger, so it stays out of the one writer.
	missing, missingErr := r.IssuesOffPage(page.ID, project, perSweep)
	atOdds, err := r.IssuesAtOdds(page.ID, project)
	if err = errors.Join(missingErr, err); err == nil && len(missing)+len(atOdds) > 0 {
		err = s.Store.Write(ctx, func(tx *store.Tx) error { return follow(tx, page, project, missing) })
	}
	return err == nil, err
}

func follow(tx *store.Tx, page models.Page, project models.Project, missing []models.Issue) error {
	_, err := tx.UpdateOutline(page.ID, func(o *models.Outline) error {
		atOdds, err := tx.IssuesAtOdds(page.ID, project) // again, as a close may have finished
		catchUp(o, project.Dir, atOdds, missing)
		return err
	})
	return err
}

// catchUp makes the bullets of the issues at odds agree with the ledger, and
// adds one for each issue that is missing.
func catchUp(o *models.Outline, dir string, atOdds, missing []models.Issue) {
	for _, issue := range atOdds {
		want := models.NewIssueBullet(dir, issue)
		i := slices.IndexFunc(o.Bullets, func(b models.Bullet) bool { return b.Props.Code == want.Props.Code })
		b := o.Bullets[i]
		b.Text, b.Box, b.Props.Detail = want.Text, want.Box, ""
		o.Replace(models.LedgerName, "sync", i, b)
	}
	for _, issue := range missing {
		if len(o.Bullets) < models.MaxSynced {
			o.Add(models.LedgerName, "", models.NewIssueBullet(dir, issue))
		}
	}
}
