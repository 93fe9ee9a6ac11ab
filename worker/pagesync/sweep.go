package pagesync

import (
	"context"
	"fmt"
	"path/filepath"

	"bdx/models"
	"bdx/models/store"
)

// sweep brings a page in step with its ledger. It reports false if that is
// still to do: the mirror is stale, or the page kept changing.
func (s *Sync) sweep(ctx context.Context, id string) (done bool, err error) {
	for range attempts {
		seen, err := s.Store.Read(ctx).Outline(id)
		if err != nil || seen.Page.Metadata.FS.Path == "" {
			return false, err
		}
		page := seen.Page
		folder, issues, err := s.read(ctx, page)
		if err != nil {
			return page.ProjectID == "", fmt.Errorf("page %s: %w", page.Name, err) // a folder's can wait for the next round
		}
		if folder.Path == "" {
			return false, nil
		}
		if catchUp(&seen, folder, issues); len(seen.Revisions) == 0 {
			return true, nil // without troubling the one writer
		}
		err = s.Store.Write(ctx, func(tx *store.Tx) error {
			_, err := tx.UpdateOutline(id, func(o *models.Outline) error {
				// What was read may be behind an issue that was closed meanwhile.
				if done = o.Page.Version == page.Version; done {
					catchUp(o, folder, issues)
				}
				return nil
			})
			return err
		})
		if done || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}

// read returns where a page's ledger is, and its issues, most urgent first. A
// stale mirror may be behind the page, and gives no folder.
func (s *Sync) read(ctx context.Context, page models.Page) (models.Folder, []models.Issue, error) {
	folder := page.Metadata.FS
	if page.ProjectID == "" {
		if target, err := filepath.EvalSymlinks(folder.Path); err == nil && folder.Host == "" {
			folder.Path = target // where code.task.create files
		}
		issues, err := s.Ledger(folder).Issues(ctx)
		return folder, issues, err
	}
	r := s.Store.Read(ctx)
	project, err := r.Project(page.ProjectID)
	if err != nil || project.Ledger.Stale != "" {
		return models.Folder{}, nil, err
	}
	issues, err := r.IssuesForPage(page.ID, project, perSweep)
	return folder, issues, err
}

// catchUp makes the issues' bullets agree with the ledger, unless they are being
// closed, and adds one for each of the first open issues that have none.
func catchUp(o *models.Outline, folder models.Folder, issues []models.Issue) {
	index := make(map[models.IssueLink]int, len(o.Bullets))
	for i, b := range o.Bullets {
		index[b.Props.Code] = i
	}
	room := min(perSweep, models.MaxSynced-len(o.Bullets))
	for _, issue := range issues {
		want := models.NewIssueBullet(folder, issue)
		i, had := index[want.Props.Code]
		if !had {
			if issue.Status == models.IssueOpen && room > 0 {
				o.Add(models.LedgerName, "", want) // at the end, so the index holds
				room--
			}
		} else if b := o.Bullets[i]; b.ClosingFor == "" && (b.Box != want.Box || b.Text != want.Text) {
			b.Text, b.Box, b.Props.Detail = want.Text, want.Box, ""
			o.Replace(models.LedgerName, "sync", i, b)
		}
	}
}
