package ledger

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/config"
	"bdx/e2e/bdtest"
	"bdx/models"
)

func realLedger(t *testing.T) (*bdtest.Workspace, *Ledgers) {
	w := bdtest.New(t)
	l := New(&config.Config{BdBin: w.Bin, Scrubber: config.NewScrubber()})
	t.Cleanup(l.Close)
	return w, l
}

func read(t *testing.T, s Source) *Snapshot {
	t.Helper()
	snapshot, err := s.Read(t.Context())
	require.NoError(t, err)
	return snapshot
}

func ids(s *Snapshot, keep func(models.Issue) bool) (kept []string) {
	for _, e := range s.Entries {
		if issue, _ := e.Issue(); keep(issue) {
			kept = append(kept, issue.ID)
		}
	}
	return kept
}

func issueOf(t *testing.T, s *Snapshot, id string) models.Issue {
	t.Helper()
	i := slices.IndexFunc(s.Entries, func(e Entry) bool { return e.ID == id })
	require.NotEqual(t, -1, i, "no issue %s", id)
	issue, _ := s.Entries[i].Issue()
	return issue
}

// randomLedger links each issue only to earlier ones, as bd refuses cycles.
func randomLedger(seed uint64) string {
	rng := rand.New(rand.NewPCG(seed, 0))
	pick := func(from ...string) string { return from[rng.IntN(len(from))] }
	var lines []string
	for i := range 60 {
		var links []string
		for n, target := range rng.Perm(i)[:min(i, rng.IntN(3))] {
			kind := pick("blocks", "conditional-blocks", "waits-for", "related")
			if n == 0 && rng.IntN(3) > 0 {
				kind = "parent-child"
			}
			links = append(links, fmt.Sprintf(`{"issue_id":"demo-i%d","depends_on_id":"demo-i%d","type":%q}`, i, target, kind))
		}
		lines = append(lines, fmt.Sprintf(`{"id":"demo-i%d","title":"Issue","priority":2,"issue_type":%q,%s%s"dependencies":[%s]}`,
			i, pick("task", "task", "bug", "epic"),
			pick(`"status":"open",`, `"status":"open",`, `"status":"open",`, `"status":"open",`, `"status":"in_progress",`, `"status":"blocked",`,
				`"status":"deferred",`, `"status":"pinned",`, `"status":"closed","closed_at":"2020-01-01T00:00:00Z",`),
			pick("", "", "", "", "", "", `"pinned":true,`, `"defer_until":"2999-01-01T00:00:00Z",`, `"defer_until":"2001-01-01T00:00:00Z",`),
			strings.Join(links, ",")))
	}
	return strings.Join(lines, "\n")
}

func TestReadyAndBlockedAgreeWithBd(t *testing.T) {
	for seed := range uint64(4) {
		w, l := realLedger(t)
		file := filepath.Join(t.TempDir(), "random.jsonl")
		require.NoError(t, os.WriteFile(file, []byte(randomLedger(seed)), 0o600))
		w.Run(t, "import", file)
		listed := func(args ...string) (ids []string) {
			var issues []struct{ ID string }
			require.NoError(t, json.Unmarshal([]byte(w.Run(t, args...)), &issues))
			for _, issue := range issues {
				ids = append(ids, issue.ID)
			}
			require.NotEmpty(t, ids)
			return ids
		}
		ready, blocked := listed("ready", "--json", "-n", "0"), listed("blocked", "--json")
		for _, source := range l.InFolder(w.Dir).Sources[:2] {
			s := read(t, source)
			assert.ElementsMatch(t, ready, ids(s, func(i models.Issue) bool { return i.Ready }), "ready, seed %d, %s", seed, source.Kind())
			assert.ElementsMatch(t, blocked, ids(s, func(i models.Issue) bool { return i.Blocked }), "blocked, seed %d, %s", seed, source.Kind())
		}
	}
}

func TestActiveCustomStatusesAreReady(t *testing.T) {
	w, l := realLedger(t)
	w.Run(t, "config", "set", "status.custom", "plain, triaged:active,qa:wip")
	for _, status := range []string{"plain", "triaged", "qa"} {
		w.Run(t, "create", "--id=demo-"+status, "--title=Issue")
		w.Run(t, "update", "demo-"+status, "--status="+status)
	}
	for _, source := range l.InFolder(w.Dir).Sources[:2] {
		require.Equal(t, []string{"demo-triaged"}, ids(read(t, source), func(i models.Issue) bool { return i.Ready }), source.Kind())
	}
}

func TestSQLSeesEveryChangeAndAgreesWithExport(t *testing.T) {
	w, l := realLedger(t)
	sources := l.InFolder(w.Dir).Sources
	version := func() string {
		v, err := sources[0].Version(t.Context())
		require.NoError(t, err)
		return v
	}
	for _, args := range [][]string{
		{"create", "--id=demo-a", "--title=Größe", "--description=Text", "--priority=0", "--estimate=5"},
		{"create", "--id=demo-b", "--title=B"},
		{"label", "add", "demo-a", "ui"},
		{"dep", "add", "demo-a", "demo-b"},
		{"comments", "add", "demo-a", "Hello"},
		{"update", "demo-b", "--title=C"},
		{"config", "set", "status.custom", "triaged:active"},
	} {
		before := version()
		require.Equal(t, before, version())
		w.Run(t, args...)
		require.NotEqual(t, before, version(), args)
	}
	want := issueOf(t, read(t, sources[1]), "demo-a")
	require.Equal(t, "Hello", want.Comments[0].Text)
	require.True(t, want.Blocked)
	require.Equal(t, want, issueOf(t, read(t, sources[0]), "demo-a"))

	// The columns of bd 1.0.5, and one fewer than any bd has.
	w.SQL(t, "DROP TABLE dependencies",
		"CREATE TABLE dependencies (issue_id text, depends_on_issue_id text, depends_on_wisp_id text, depends_on_external text, type text)",
		"INSERT INTO dependencies VALUES ('demo-a', 'demo-b', NULL, NULL, 'blocks')",
		"ALTER TABLE issues DROP COLUMN design")
	require.Equal(t, want, issueOf(t, read(t, sources[0]), "demo-a"))
}

func TestWorkspaceWritesAreSafeToRepeat(t *testing.T) {
	bd, l := realLedger(t)
	w, ctx := NewWorkspace(l.cfg, bd.Dir), t.Context()
	var made [3]string
	var wg sync.WaitGroup
	for i := range made {
		wg.Go(func() {
			var err error
			made[i], err = w.Create(ctx, "dq_1", "bdx", Draft{Title: "--help $(x)", Description: "-\nbody"})
			assert.NoError(t, err)
		})
	}
	wg.Wait()
	id := made[0]
	require.Equal(t, [3]string{id, id, id}, made)
	show := func() models.Issue {
		issue, err := w.Show(ctx, id)
		require.NoError(t, err)
		return issue
	}
	issue := show()
	require.Equal(t, []string{"--help $(x)", "-\nbody"}, []string{issue.Title, issue.Description})

	bd.Run(t, "update", id, "--claim", "--actor=agent")
	require.NoError(t, w.Release(ctx, id, "another"))
	require.Equal(t, "agent", show().Assignee)
	require.NoError(t, w.Release(ctx, id, "agent"))
	issue = show()
	require.Equal(t, "open", issue.Status+issue.Assignee)

	require.Equal(t, models.NotFound, models.CodeOf(w.Close(ctx, id[:len(id)-1], "bdx", "similar id")))
	require.NoError(t, w.Close(ctx, id, "bdx", "first"))
	require.NoError(t, w.Close(ctx, id, "bdx", "second"))
	require.Equal(t, "first", show().CloseReason)
	require.NoError(t, w.Reopen(ctx, id, "bdx", "not done"))
	require.Equal(t, "open", show().Status)

	_, err := NewWorkspace(l.cfg, t.TempDir()).Show(ctx, id)
	require.ErrorIs(t, err, ErrNoLedger)
}

func TestAFailureGivesTheErrorWithoutTheWarnings(t *testing.T) {
	dir := t.TempDir()
	bd := filepath.Join(dir, "bd")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, ".beads", "dolt"), 0o700))
	require.NoError(t, os.WriteFile(bd, []byte("#!/bin/sh\necho 'Warning: old hooks' >&2\necho 'Error: no server'\nexit 1\n"), 0o700))
	_, err := NewWorkspace(&config.Config{BdBin: bd, Scrubber: config.NewScrubber()}, dir).Show(t.Context(), "a-1")
	require.EqualError(t, err, "bd list: exit status 1: Error: no server")
}

func TestPasswordGoesOnlyToTheConfiguredServer(t *testing.T) {
	cfg := &config.Config{Dolt: config.Dolt{Host: "dolt.test", Port: 3307, User: "bdx", Password: config.NewSecret("hunter2-hunter2")}}
	t.Setenv("BEADS_DOLT_PASSWORD", "hunter2-hunter2")
	for _, c := range []struct {
		folder       folder
		sent, direct bool
	}{
		{folder{Host: "dolt.test", Port: 3307}, true, true},
		{folder{Host: "dolt.test", Port: 3308}, false, false},
		{folder{Host: "dolt.test", Port: 3307, Socket: "other.sock"}, false, false},
		{folder{Host: "other.test", Port: 3307}, false, false},
		{folder{Port: 3307}, false, true},
	} {
		c.folder.Mode, c.folder.Database = "server", "d"
		env, err := NewWorkspace(cfg, "").environment(c.folder)
		require.NoError(t, err)
		e, direct := c.folder.endpoint(cfg)
		password, err := doltPassword(cfg, e)
		require.NoError(t, err)
		require.Equal(t, []bool{c.sent, c.sent, c.direct}, []bool{strings.Contains(fmt.Sprint(env), "hunter2"), password != "", direct}, "%+v", c.folder)
	}
}
