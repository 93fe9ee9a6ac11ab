package pagesync

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"bdx/activities/ledger"
	"bdx/models"
	"bdx/models/store"
)

// sweepFolder sweeps a page whose folder is no project, and so has no mirror,
// by reading its ledger whole. It reports false if the page changed meanwhile,
// as what was read may then be behind it.
func (s *Sync) sweepFolder(ctx context.Context, page models.Page) (done bool, err error) {
	dir := page.Metadata.FS.Path
	var snapshot *ledger.Snapshot
	for _, source := range s.Ledgers.InFolder(dir).Sources {
		if snapshot, err = source.Read(ctx); err == nil {
			break
		}
	}
	if err != nil {
		return true, fmt.Errorf("page %s: %s", page.Name, s.Ledgers.Explain(err))
	}
	if snapshot == nil {
		return true, nil
	}
	issues := make([]models.Issue, len(snapshot.Entries))
	for i, entry := range snapshot.Entries {
		issues[i], _ = entry.Issue()
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.UpdateOutline(page.ID, func(o *models.Outline) error {
			if done = o.Page.Version == page.Version; done {
				atOdds, missing := compare(o, dir, issues)
				catchUp(o, dir, atOdds, missing)
			}
			return nil
		})
		return err
	})
	return done, err
}

// compare is the store's IssuesAtOdds and IssuesOffPage for issues that it does not hold.
func compare(o *models.Outline, dir string, issues []models.Issue) (atOdds, missing []models.Issue) {
	bullets := make(map[models.IssueLink]models.Bullet, len(o.Bullets))
	for _, b := range o.Bullets {
		bullets[b.Props.Code] = b
	}
	for _, issue := range issues {
		want := models.NewIssueBullet(dir, issue)
		switch b, ok := bullets[want.Props.Code]; {
		case !ok && issue.Status == models.IssueOpen:
			missing = append(missing, issue)
		case ok && b.ClosingFor == "" && (b.Box != want.Box || b.Text != want.Text):
			atOdds = append(atOdds, issue)
		}
	}
	slices.SortFunc(missing, func(a, b models.Issue) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	return atOdds, missing[:min(len(missing), perSweep)]
}
