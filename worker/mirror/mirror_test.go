package mirror_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/ledger"
	"bdx/config"
	"bdx/e2e/bdtest"
	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
	"bdx/worker/mirror"
)

func newMirror(t testing.TB, cfg config.Config) *mirror.Mirror {
	cfg.Scrubber = config.NewScrubber()
	ledgers := ledger.New(&cfg)
	t.Cleanup(ledgers.Close)
	return &mirror.Mirror{Store: storetest.Open(t), Ledgers: ledgers, Log: slog.New(slog.DiscardHandler)}
}

func run(t testing.TB, m *mirror.Mirror) {
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- m.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-done)
	})
	eventually(t, m.Loaded)
}

func eventually(t testing.TB, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 10*time.Millisecond)
}

func state(t testing.TB, m *mirror.Mirror, id string) models.LedgerState {
	p, err := m.Store.Read(t.Context()).Project(id)
	assert.NoError(t, err)
	return p.Ledger
}

func mkdir(t testing.TB, parts ...string) string {
	dir := filepath.Join(parts...)
	require.NoError(t, os.MkdirAll(dir, 0o700))
	return dir
}

func TestAFolderIsFollowedFromBeforeItHasALedger(t *testing.T) {
	m, dir := newMirror(t, config.Config{}), t.TempDir()
	require.NoError(t, m.Link(t.Context(), "p="+dir))
	export := func(lines ...string) models.LedgerState {
		require.NoError(t, os.WriteFile(filepath.Join(mkdir(t, dir, ".beads"), "issues.jsonl"), []byte(strings.Join(lines, "\n")), 0o600))
		require.NoError(t, m.Refresh(t.Context(), "p"))
		return state(t, m, "p")
	}
	require.NoError(t, m.Refresh(t.Context(), "p"))
	require.Contains(t, state(t, m, "p").Notice, "bd init")

	a := `{"id":"a","title":"A","created_at":"2025-01-01T00:00:00Z"}`
	got := export(a, `{"id":"b"}`, "{")
	require.Equal(t, models.SourceExport, got.Source)
	require.Equal(t, models.IssueCounts{Open: 2, Ready: 2, Total: 2}, got.Counts)
	require.Contains(t, got.Problems[0], "line 3")

	changed, stop := m.Store.Subscribe(store.IssuesTopic("p"))
	defer stop()
	require.Empty(t, export(`{"id":"b"}`, a).Problems)
	require.Empty(t, changed, "no issue changed, so none is written")

	got = export("garbage")
	require.Contains(t, got.Stale, "line 1")
	require.Equal(t, 2, got.Counts.Total)

	require.Empty(t, export(a).Stale)
	_, err := m.Store.Read(t.Context()).Issue("p", "b")
	require.Equal(t, models.NotFound, models.CodeOf(err))

	require.NoError(t, m.Unlink(t.Context(), "p"))
	_, err = m.Store.Read(t.Context()).Issue("p", "a")
	require.Equal(t, models.NotFound, models.CodeOf(err))
}

func TestADoltServerIsDiscoveredFollowedAndMissed(t *testing.T) {
	w := bdtest.New(t)
	w.SQL(t, "CREATE DATABASE unrelated")
	cfg := config.Config{BdBin: w.Bin, Dolt: config.Dolt{Host: "127.0.0.1", Port: w.Port, User: "root", DatabasePattern: "d_*"}}
	remote, linked := newMirror(t, cfg), newMirror(t, cfg)
	require.NoError(t, linked.Link(t.Context(), w.Dir))
	mirrors := map[string]*mirror.Mirror{"d_demo": remote, "demo": linked}
	for id, m := range mirrors {
		run(t, m)
		projects, err := m.Store.Read(t.Context()).Projects()
		require.NoError(t, err)
		require.Len(t, projects, 1)
		require.Equal(t, []string{id, "d_demo"}, []string{projects[0].ID, projects[0].DoltDatabase})
	}

	issue := w.Run(t, "create", "--silent", "--title=New", "--actor=sam")
	for id, m := range mirrors {
		eventually(t, func() bool { return state(t, m, id).Counts.Open == 1 })
		events, err := m.Store.Read(t.Context()).Activity(id, issue, models.Window{Limit: 5})
		require.NoError(t, err)
		require.Equal(t, []string{"created", "sam", "New"}, []string{events[0].EventType, events[0].Actor, events[0].IssueTitle})
	}

	w.Stop()
	for id, m := range mirrors {
		eventually(t, func() bool { return state(t, m, id).Stale == "the Dolt server is unreachable" })
		_, err := m.Store.Read(t.Context()).Issue(id, issue)
		require.NoError(t, err)
	}
	eventually(t, func() bool {
		health, _ := remote.Store.Read(t.Context()).DoltHealth()
		return health == models.DoltHealth{Configured: true, FailureKind: "unreachable"}
	})
}

func TestLinking(t *testing.T) {
	m, root := newMirror(t, config.Config{}), t.TempDir()
	app, other, kanji := mkdir(t, root, "My App"), mkdir(t, root, "x", "my-app"), mkdir(t, root, "日本語")
	require.NoError(t, os.Symlink(app, filepath.Join(root, "alias")))
	for _, c := range []struct{ folder, refusal string }{
		{app + "/", ""},
		{filepath.Join(root, "alias"), ""},
		{mkdir(t, app, ".beads"), ""},
		{mkdir(t, root, "a=b"), ""},
		{other, "project my_app is already"},
		{"my_app=" + other, "project my_app is already"},
		{"Second=" + other, ""},
		{"third=" + other, "already project second"},
		{kanji, "NAME="},
		{"jp=" + kanji, ""},
		{kanji, ""},
		{filepath.Join(root, "missing"), "no folder"},
	} {
		if err := m.Link(t.Context(), c.folder); c.refusal == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, c.refusal)
		}
	}
	projects, err := m.Store.Read(t.Context()).Projects()
	require.NoError(t, err)
	var ids []string
	for _, p := range projects {
		ids = append(ids, p.ID)
	}
	require.Equal(t, []string{"a_b", "jp", "my_app", "second"}, ids)
}
