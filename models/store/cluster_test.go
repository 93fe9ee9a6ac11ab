package store

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/pgtest"
	"bdx/models"
)

func woken(t *testing.T, changed <-chan struct{}) {
	t.Helper()
	select {
	case <-changed:
	case <-time.After(time.Minute):
		t.Fatal("the subscriber was not woken")
	}
}

func TestProcessesStartTogetherAndWriteInTurn(t *testing.T) {
	database, flips := pgtest.Database(t), map[bool]*atomic.Int64{true: {}, false: {}}
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			s, err := OpenPostgres(database, "", filepath.Join(t.TempDir(), BeforeUpgrade))
			if !assert.NoError(t, err) {
				return
			}
			defer s.Close()
			for range 25 {
				assert.NoError(t, s.Write(t.Context(), func(tx *Tx) error {
					armed, err := tx.Armed()
					assert.NoError(t, err)
					flips[armed].Add(1)
					return tx.SetArmed(!armed)
				}))
			}
		})
	}
	wg.Wait()
	assert.Equal(t, [2]int64{50, 50}, [2]int64{flips[true].Load(), flips[false].Load()}, "each saw what the last one wrote")
}

func TestTheFeedCrossesProcesses(t *testing.T) {
	database := pgtest.Database(t)
	writer, reader := openShared(t, database, ""), openShared(t, database, "")
	many := make([]Topic, 2000)
	for i := range many {
		many[i] = MissionTopic(fmt.Sprint(i))
	}
	for _, topics := range [][]Topic{{TopicPolicy}, many, {Topic(strings.Repeat("long", maxPayload))}, {"two\nlines"}} {
		changed, stop := reader.Subscribe(topics[len(topics)/2])
		require.NoError(t, writer.Write(t.Context(), func(tx *Tx) error { tx.Notify(topics...); return nil }))
		woken(t, changed)
		stop()
	}

	changed, stop := reader.Subscribe("later")
	defer stop()
	require.NoError(t, writer.writer.Exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'").Error)
	woken(t, changed)
	require.NoError(t, writer.Write(t.Context(), func(tx *Tx) error { tx.Notify("later"); return nil }))
	woken(t, changed)
}

// cutAtCommit relays to a database, and drops the connection once at the next
// commit after armed is set: with the commit delivered, or in place of that.
func cutAtCommit(t *testing.T, database string, armed *atomic.Bool, deliver bool) string {
	u, err := url.Parse(database)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	relay := func(near net.Conn, address string) {
		defer near.Close()
		far, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer far.Close()
		go io.Copy(near, far) //nolint:errcheck // it ends with the connection
		for buf := make([]byte, 1<<16); err == nil; {
			var n int
			n, err = near.Read(buf)
			if bytes.HasSuffix(buf[:n], []byte("commit\x00")) && armed.CompareAndSwap(true, false) {
				if near.Close(); !deliver {
					return
				}
			}
			_, _ = far.Write(buf[:n])
		}
	}
	go func(address string) {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go relay(near, address)
		}
	}(u.Host)
	u.Host = listener.Addr().String()
	return u.String()
}

func TestACommitThatLosesItsAnswerIsReportedTruly(t *testing.T) {
	for _, delivered := range []bool{true, false} {
		var cut atomic.Bool
		s := openShared(t, cutAtCommit(t, pgtest.Database(t), &cut, delivered), "")
		cut.Store(true)
		err := s.Write(t.Context(), func(tx *Tx) error { return tx.SetArmed(false) })
		require.False(t, cut.Load(), "the connection was cut")
		assert.Equal(t, delivered, err == nil, err)
		assert.NotErrorIs(t, err, ErrUncertain)
		armed, err := s.Read(t.Context()).Armed()
		require.NoError(t, err)
		assert.Equal(t, delivered, !armed)
	}
}

func TestAnyTextAndTimeCanBeStored(t *testing.T) {
	s := openChosen(t)
	_, err := s.Read(t.Context()).Mission("nul\x00 and stray \xff")
	assert.Equal(t, models.NotFound, models.CodeOf(err))

	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.FixedZone("", 5*3600))
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) error {
		return tx.PutIssues("app", MirroredIssue{Issue: models.Issue{ID: "app-1", Title: "a\x00b\xff", Priority: 1 << 40, UpdatedAt: at}})
	}))
	issue, err := s.Read(t.Context()).Issue("app", "app-1")
	require.NoError(t, err)
	assert.True(t, at.Equal(issue.UpdatedAt), issue.UpdatedAt)
}

func TestOnlyAMachineThatWasHeardThroughoutJudgesAnother(t *testing.T) {
	const timeout = time.Hour
	database, ctx := pgtest.Database(t), t.Context()
	judge, silent := openShared(t, database, "judge"), openShared(t, database, "silent")
	require.NoError(t, judge.Join(ctx, models.Machine{}, timeout))
	require.NoError(t, silent.Join(ctx, models.Machine{}, timeout))
	after := func(change string) models.MachineState {
		require.NoError(t, judge.writer.Exec("UPDATE machines SET "+change).Error)
		require.NoError(t, judge.Beat(ctx, models.Machine{}, timeout))
		m, err := judge.Read(ctx).Machine("silent")
		require.NoError(t, err)
		return m.State
	}
	assert.Equal(t, models.MachineUp, after("seen_at = seen_at - interval '2 hours', steady_since = steady_since - interval '3 hours'"), "the database was down for both")
	assert.Equal(t, models.MachineGone, after("steady_since = steady_since - interval '2 hours'"))

	require.NoError(t, judge.Write(ctx, func(tx *Tx) error { return tx.GiveUpMachine("silent") }))
	assert.ErrorContains(t, silent.Beat(ctx, models.Machine{}, timeout), "gave up")
	require.NoError(t, openShared(t, database, "silent").Join(ctx, models.Machine{}, timeout))
	assert.ErrorContains(t, silent.Beat(ctx, models.Machine{}, timeout), "another process")
}

func TestADutyHasOneHolder(t *testing.T) {
	database, ctx := pgtest.Database(t), t.Context()
	a, b := openShared(t, database, "a"), openShared(t, database, "b")
	has := func(s *Store) bool {
		has, err := s.TakeDuty(ctx, DoltDuty)
		require.NoError(t, err)
		return has
	}
	require.NoError(t, a.Join(ctx, models.Machine{}, time.Hour))
	require.NoError(t, b.Join(ctx, models.Machine{}, time.Hour))
	assert.Equal(t, []bool{true, false, true}, []bool{has(a), has(b), has(a)})
	require.NoError(t, a.Leave(ctx))
	assert.Equal(t, []bool{true, false}, []bool{has(b), has(a)})
}

func TestMoveCopiesEveryTableOrNothing(t *testing.T) {
	to, path, ctx := openShared(t, pgtest.Database(t), "here"), filepath.Join(t.TempDir(), "bdx.db"), t.Context()
	from, m := openAt(t, path), tackle("app-1", 1)
	m.Usage.CostUSD, m.Title = new(0.1), "nul\x00"
	require.NoError(t, from.Write(ctx, func(tx *Tx) error {
		assert.NoError(t, tx.SetArmed(false))
		assert.NoError(t, tx.SaveProject(models.Project{ID: "app", Dir: "/app"}))
		assert.NoError(t, tx.CreateMission(m))
		return tx.AddEvents(m, make([]models.Event, maxParameters)...)
	}))
	// Tables that this code has never heard of, the child first, and one that cannot be kept as it is.
	later := "CREATE TABLE a_child (id TEXT REFERENCES z_parent (id), data BLOB); CREATE TABLE z_parent (id TEXT PRIMARY KEY, size REAL);"
	require.NoError(t, from.writer.Exec(later+"INSERT INTO z_parent VALUES ('p', 0.1); INSERT INTO a_child VALUES ('p', x'00ff')").Error)
	require.NoError(t, to.writer.Exec("CREATE TABLE z_parent (id TEXT PRIMARY KEY, size REAL); CREATE TABLE a_child (id TEXT REFERENCES z_parent (id), data BYTEA)").Error)

	_, err := to.MoveIn(ctx, path, []string{"webhook"})
	require.ErrorContains(t, err, "table z_parent: the copy differs")
	assert.False(t, IsMoved(path))
	_, err = to.Read(ctx).Mission(m.ID)
	assert.Equal(t, models.NotFound, models.CodeOf(err))

	require.NoError(t, from.writer.Exec("UPDATE z_parent SET size = 0.5").Error)
	moved, err := to.MoveIn(ctx, path, []string{"webhook"})
	require.NoError(t, err)
	assert.Equal(t, []int{maxParameters, 1}, []int{moved["events"], moved["a_child"]})
	copied, err := to.Read(ctx).Mission(m.ID)
	require.NoError(t, err)
	assert.Equal(t, []any{"here", m.Request, m.CreatedAt}, []any{copied.Machine, copied.Request, copied.CreatedAt})
	armed, err := to.Read(ctx).Armed()
	assert.False(t, armed, err)
	_, err = Open(path)
	assert.ErrorIs(t, err, ErrMoved)
}

func TestAMovedFileIsOutOfDate(t *testing.T) {
	path, ctx := filepath.Join(t.TempDir(), "bdx.db"), t.Context()
	openAt(t, path)
	for _, first := range []bool{true, false} {
		to := openShared(t, pgtest.Database(t), "here")
		_, err := to.MoveIn(ctx, path, []string{"claude"})
		require.NoError(t, err)
		armed, err := to.Read(ctx).Armed()
		require.NoError(t, err)
		assert.Equal(t, first, armed)
	}
	assert.ErrorIs(t, Snapshot(ctx, path, path+".copy"), ErrMoved)
}

func TestAProcessLeavesOnceANewerOneHasMigrated(t *testing.T) {
	s, ctx := openShared(t, pgtest.Database(t), "old"), t.Context()
	require.NoError(t, s.Join(ctx, models.Machine{}, time.Hour))
	require.NoError(t, s.writer.Exec("INSERT INTO migrations VALUES ('9999_future.sql', ?)", models.Now()).Error)
	assert.Equal(t, models.Conflict, models.CodeOf(s.Beat(ctx, models.Machine{}, time.Hour)))
}
