package mirror

import (
	"cmp"
	"context"
	"errors"
	"os"
	"reflect"
	"time"

	"bdx/activities/ledger"
	"bdx/models"
	"bdx/models/store"
)

// retryAfter is how long a source that failed to read is left alone, unless
// its version changes.
const retryAfter = 5 * time.Second

const (
	noLedgerNotice = "This folder has no Beads ledger yet. Run `bd init` in it, and its issues will appear here."
	exportNotice   = "These issues come from the export .beads/issues.jsonl, which may lag behind the ledger."
)

var errNoLedger = errors.New("the folder's ledger is gone")

// follower mirrors one project. Holding turn guards every other field.
type follower struct {
	*Mirror
	turn chan struct{}

	project  models.Project
	digests  map[string]string // of the stored issues, by id
	attempts map[models.LedgerSource]attempt
	forcedAt time.Time
}

// attempt is the last read of a source. It stands until the version changes or
// it expires.
type attempt struct {
	version string
	expires time.Time
	err     error
}

// sync mirrors the ledger if it has changed. A ledger that cannot be read makes
// the project stale; an error means that the store failed.
func (f *follower) sync(ctx context.Context, force bool) error {
	asked := time.Now()
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if force {
		if f.forcedAt.After(asked) {
			return nil
		}
		f.forcedAt = time.Now()
		delete(f.attempts, models.SourceBd) // the one source whose version can miss a change
	}

	p, at := f.project, f.locate(f.project)
	p.DoltDatabase = cmp.Or(at.Database, p.DoltDatabase)
	kind, snapshot, err := f.read(ctx, at.Sources)
	switch {
	case ctx.Err() != nil:
		f.attempts = nil
		return ctx.Err()
	case errors.Is(err, errNoLedger) && p.Ledger.Source == "":
		p.Ledger = models.LedgerState{Notice: noLedgerNotice}
	case err != nil:
		p.Ledger.Stale = f.Ledgers.Explain(err)
	case snapshot == nil:
		p.Ledger.Stale = ""
	default:
		p.Ledger = summarize(kind, snapshot)
		if err := f.storeIssues(ctx, snapshot.Entries); err != nil {
			f.attempts, f.digests = nil, nil
			return err
		}
	}
	return f.save(ctx, p)
}

// read uses the first source that works. The snapshot is nil if the mirror
// already has what that source holds.
func (f *follower) read(ctx context.Context, sources []ledger.Source) (models.LedgerSource, *ledger.Snapshot, error) {
	var firstErr error
	for _, source := range sources {
		mirrored := f.project.Ledger.Source
		if source.Kind() == models.SourceExport && firstErr != nil && mirrored != "" && mirrored != models.SourceExport {
			break // what the live ledger last said is newer than its export
		}
		snapshot, err := f.readIfChanged(ctx, source)
		if err == nil {
			return source.Kind(), snapshot, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if firstErr != nil {
		return "", nil, firstErr
	}
	if f.project.Dir == "" {
		return "", nil, errors.New("no Dolt server is configured")
	}
	if _, err := os.Stat(f.project.Dir); err != nil {
		return "", nil, errors.New("the linked folder is gone or cannot be read")
	}
	return "", nil, errNoLedger
}

func (f *follower) readIfChanged(ctx context.Context, source ledger.Source) (*ledger.Snapshot, error) {
	kind := source.Kind()
	version, err := source.Version(ctx)
	if err != nil {
		return nil, err
	}
	last, tried := f.attempts[kind]
	stands := tried && last.version == version && (last.expires.IsZero() || time.Now().Before(last.expires))
	if stands && (last.err != nil || kind == f.project.Ledger.Source) {
		return nil, last.err
	}
	snapshot, err := source.Read(ctx)
	next := attempt{version, time.Now().Add(retryAfter), err}
	if err == nil {
		next.expires = snapshot.Expires
	}
	if f.attempts == nil {
		f.attempts = map[models.LedgerSource]attempt{}
	}
	f.attempts[kind] = next
	return snapshot, err
}

// save stores the project if it has changed, and logs what the user should know.
func (f *follower) save(ctx context.Context, p models.Project) error {
	if reflect.DeepEqual(p, f.project) {
		return nil
	}
	if err := f.write(ctx, func(tx *store.Tx) error { return tx.SaveProject(p) }); err != nil {
		f.attempts = nil
		return err
	}
	was, is := f.project.Ledger, p.Ledger
	f.project = p
	if is.Stale != "" && is.Stale != was.Stale {
		f.Log.Warn("the ledger cannot be read", "project", p.ID, "reason", is.Stale)
	}
	if is.Notice != "" && is.Notice != was.Notice {
		f.Log.Info(is.Notice, "project", p.ID)
	}
	if is.ProblemCount > 0 && is.ProblemCount != was.ProblemCount {
		f.Log.Warn("the ledger has faulty lines", "project", p.ID, "count", is.ProblemCount, "first", is.Problems[0])
	}
	return nil
}

func summarize(kind models.LedgerSource, s *ledger.Snapshot) models.LedgerState {
	state := models.LedgerState{Source: kind, Problems: s.Problems, ProblemCount: s.ProblemCount}
	if kind == models.SourceExport {
		state.Notice = exportNotice
	}
	byStatus, ready := map[string]int{}, 0
	for _, e := range s.Entries {
		byStatus[e.Status]++
		if e.Ready {
			ready++
		}
		if e.LastActivity.After(state.LastActivity) {
			state.LastActivity = e.LastActivity
		}
	}
	state.Counts = models.IssueCounts{
		Open: byStatus[models.IssueOpen], InProgress: byStatus[models.IssueInProgress], Blocked: byStatus[models.IssueBlocked],
		Closed: byStatus[models.IssueClosed], Ready: ready, Total: len(s.Entries),
	}
	return state
}
