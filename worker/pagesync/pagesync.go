// Package pagesync gives each linked project a page, and keeps the issue
// bullets of pages in step with their ledger.
package pagesync

import (
	"context"
	"errors"
	"log/slog"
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
	// attempts is how often a sweep starts over on a page that changes under it.
	attempts = 3
)

// Sync sweeps each page at the start, when its folder or its mirrored ledger
// changes, when its host connects, and every five minutes.
type Sync struct {
	Store *store.Store
	// Ledger reaches the ledger of a folder that is no project, and so has no mirror.
	Ledger func(models.Folder) ledger.Ledger
	// Hosts lists the connected hosts.
	Hosts func() []models.TerminalHost
	// Loaded reports whether the mirror has read every ledger once.
	Loaded func() bool
	Log    *slog.Logger

	swept map[source]bool
}

// source is a page, and the state of the ledger that it was swept against.
type source struct {
	pageID    string
	folder    models.Folder
	revision  int64
	connected time.Time // its host, if it has one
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
	changed, stop := s.Store.Subscribe(store.TopicIssues, store.TopicProjects, store.TopicPages, store.TopicTerminals)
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
	swept, connected := map[source]bool{}, map[string]time.Time{}
	for _, host := range s.Hosts() {
		connected[host.Name] = host.ConnectedAt
	}
	for _, page := range pages {
		folder := page.Metadata.FS
		at := source{page.ID, folder, revisions[page.ProjectID], connected[folder.Host]}
		if folder.Path == "" || folder.Host != "" && at.connected.IsZero() {
			continue
		}
		if swept[at] = s.swept[at]; !swept[at] {
			var sweepErr error
			swept[at], sweepErr = s.sweep(ctx, page.ID)
			err = errors.Join(err, sweepErr)
		}
	}
	s.swept = swept
	return err
}
