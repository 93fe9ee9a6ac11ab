package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"bdx/models"
)

// Ledger is what a page needs of its folder's ledger, on whichever machine that is.
type Ledger interface {
	// Create and Close are those of [Workspace].
	Create(ctx context.Context, key, actor string, d Draft) (id string, err error)
	Close(ctx context.Context, id, actor, reason string) error
	// Issues returns each issue in brief, most urgent first. A folder without a
	// ledger has none.
	Issues(ctx context.Context) ([]models.Issue, error)
}

// At returns the ledger of a folder on this machine.
func (l *Ledgers) At(dir string) Ledger { return local{NewWorkspace(l.cfg, dir), l} }

type local struct {
	*Workspace
	ledgers *Ledgers
}

func (l local) Issues(ctx context.Context) (_ []models.Issue, failure error) {
	for _, source := range l.ledgers.InFolder(l.dir).Sources {
		snapshot, err := source.Read(ctx)
		if err == nil {
			return byUrgency(snapshot.Entries), nil
		}
		failure = errors.New(l.ledgers.Explain(err))
	}
	return nil, failure
}

func byUrgency(entries []Entry) []models.Issue {
	issues := make([]models.Issue, len(entries))
	for i, e := range entries {
		whole, _ := e.Issue()
		issues[i] = models.Issue{ID: whole.ID, Title: whole.Title, Status: whole.Status, Priority: whole.Priority, CreatedAt: whole.CreatedAt}
	}
	slices.SortFunc(issues, func(a, b models.Issue) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	return issues
}
