package ledger

import (
	"context"
	"encoding/json"
	"strings"
	"sync"

	"bdx/config"
	"bdx/models"
)

// ErrNoLedger means that a folder has no ledger that bd can write, though it
// may have an export.
var ErrNoLedger = models.Errorf(models.Conflict, "the project's folder has no Beads ledger; run bd init in it")

// keyField is the metadata field that makes Create idempotent.
const keyField = "bdx_key"

// turns holds a lock for each workspace, by its .beads folder.
var turns sync.Map

// Workspace changes a linked folder's ledger with bd. Every method is safe to
// repeat, and acts only on the issue with exactly the given id, where bd alone
// would settle for a similar one. An unknown id is NotFound.
type Workspace struct {
	cfg *config.Config
	dir string
}

// NewWorkspace returns the workspace in dir.
func NewWorkspace(cfg *config.Config, dir string) *Workspace { return &Workspace{cfg, dir} }

// Draft is an issue to create.
type Draft struct {
	Title       string
	Description string
}

// Show returns an issue's own fields, without comments, dependents or readiness.
func (w *Workspace) Show(ctx context.Context, id string) (models.Issue, error) {
	if err := models.CheckIssueID(id); err != nil {
		return models.Issue{}, err
	}
	found, err := w.list(ctx, "--id="+id)
	if err != nil {
		return models.Issue{}, err
	}
	for _, r := range found {
		if r.ID == id {
			return r.issue(w.cfg.Scrubber), nil
		}
	}
	return models.Issue{}, models.Errorf(models.NotFound, "the ledger has no issue %q", id)
}

// Create makes an issue, unless one was made with the same key, and returns its id.
func (w *Workspace) Create(ctx context.Context, key, actor string, d Draft) (id string, err error) {
	err = w.locked(ctx, func() error {
		found, err := w.list(ctx, "--metadata-field="+keyField+"="+key)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			id = found[0].ID
			return nil
		}
		metadata, _ := json.Marshal(map[string]string{keyField: key}) // strings always encode
		args := []string{"create", "--silent", "--actor=" + actor, "--title=" + d.Title, "--metadata=" + string(metadata)}
		if d.Description != "" {
			args = append(args, "--body-file=-")
		}
		out, err := w.run(ctx, d.Description, args...)
		id = strings.TrimSpace(string(out))
		return err
	})
	return id, err
}

// Close closes an issue. One that is closed already keeps its reason and time.
func (w *Workspace) Close(ctx context.Context, id, actor, reason string) error {
	return w.change(ctx, id, unclosed, "close", "--actor="+actor, "--reason="+reason)
}

// CloseLanded is Close for an issue whose work is merged, which cannot be taken
// back. It holds even where bd would refuse, as for a blocker added meanwhile.
func (w *Workspace) CloseLanded(ctx context.Context, id, actor, reason string) error {
	return w.change(ctx, id, unclosed, "close", "--force", "--actor="+actor, "--reason="+reason)
}

func unclosed(i models.Issue) bool { return i.Status != models.IssueClosed }

// Reopen reopens an issue if it is closed.
func (w *Workspace) Reopen(ctx context.Context, id, actor, reason string) error {
	closed := func(i models.Issue) bool { return i.Status == models.IssueClosed }
	return w.change(ctx, id, closed, "reopen", "--actor="+actor, "--reason="+reason)
}

// Release makes an issue open and unassigned if actor holds it: in progress,
// or reopened.
func (w *Workspace) Release(ctx context.Context, id, actor string) error {
	held := func(i models.Issue) bool {
		return (i.Status == models.IssueInProgress || i.Status == models.IssueOpen) && i.Assignee == actor
	}
	return w.change(ctx, id, held, "update", "--actor="+actor, "--status=open", "--assignee=")
}

// change runs bd on an issue if it is needed.
func (w *Workspace) change(ctx context.Context, id string, needed func(models.Issue) bool, args ...string) error {
	return w.locked(ctx, func() error {
		issue, err := w.Show(ctx, id)
		if err == nil && needed(issue) {
			_, err = w.run(ctx, "", append(args, id)...)
		}
		return err
	})
}

func (w *Workspace) list(ctx context.Context, filter string) (found []Record, err error) {
	err = w.query(ctx, &found, "list", "--all", "--limit=0", filter)
	return found, err
}

// locked keeps this process's other writes from coming between a check and its act.
func (w *Workspace) locked(ctx context.Context, act func() error) error {
	entry, _ := turns.LoadOrStore(inspect(w.dir).beads, make(chan struct{}, 1))
	turn := entry.(chan struct{})
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
		return act()
	case <-ctx.Done():
		return ctx.Err()
	}
}
