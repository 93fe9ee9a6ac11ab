package cluster

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/e2e/pgtest"
	"bdx/models"
	"bdx/server/api"
	"bdx/server/client"
)

const maxMissions = 600

// load submits a mission every 200 ms, each to the servers in turn until one accepts it.
type load struct {
	accepted []models.Record // may be read once stop has returned
	count    atomic.Int64
	stop     func()
}

func startLoad(t *testing.T, first int, servers ...*client.Client) *load {
	ctx, cancel := context.WithCancel(t.Context())
	l := &load{}
	var running sync.WaitGroup
	running.Go(func() {
		for try, tick := 0, time.Tick(200*time.Millisecond); ctx.Err() == nil && first+len(l.accepted) <= maxMissions; try++ {
			if m, err := servers[try%len(servers)].Dispatch(t.Context(), harness.Project, tackle(first+len(l.accepted))); err == nil {
				l.accepted = append(l.accepted, m)
				l.count.Add(1)
			}
			<-tick
		}
	})
	l.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(l.stop)
	return l
}

// grows waits until a counter has gone up by five.
func grows(t *testing.T, what string, count func() int) {
	t.Helper()
	from := count()
	harness.Eventually(t, func() error {
		if n := count() - from; n < 5 {
			return fmt.Errorf("only %d more missions were %s", n, what)
		}
		return nil
	})
}

func TestNothingIsLostOrLaunchedTwice(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t)
	runner := startRunner(t, func(run *fakerunner.Run) { time.AfterFunc(time.Second, func() { finishAtOnce(run) }) })
	// Slow answers mean that a kill finds launches in flight, and runs being followed.
	runner.Hook(fakerunner.Launch, func(w http.ResponseWriter, req *http.Request, serve http.HandlerFunc) {
		serve(w, req)
		time.Sleep(300 * time.Millisecond)
	})
	hosted := harness.WebhookEnv(runner, harness.Project)
	a, b, x, y := c.Machine(t, "serve"), c.Machine(t, "serve"), c.Machine(t, "worker", hosted...), c.Machine(t, "worker", hosted...)
	x.Args = []string{writeProject(t, maxMissions)}
	start(t, a, b, x, y)
	awaitProvider(t, a, "webhook")
	awaitProvider(t, b, "webhook")

	// A page open on one server hears of a mission submitted to the other, and can stream it.
	changed := watchMissions(t, a)
	first := b.Dispatch(t, harness.Project, tackle(1))
	changed()
	var seen []models.EventType
	for event, err := range a.Client.Events(t.Context(), first, 0) {
		require.NoError(t, err)
		seen = append(seen, event.Type)
	}
	assert.Equal(t, []models.EventType{models.EventUser, models.EventResult}, seen)
	assert.Equal(t, first.ID, a.Dispatch(t, harness.Project, tackle(1)).ID, "a replay is known to both")

	l := startLoad(t, 2, a.Client, b.Client)
	accepted := func() int { return int(l.count.Load()) }
	launched := func() int { return len(runner.Runs()) }
	for _, site := range []harness.Site{a, b, x, y} {
		grows(t, "launched", launched)
		site.Kill9()
		grows(t, "accepted", accepted)
		grows(t, "launched", launched)
		require.NoError(t, site.Start())
	}

	c.Postgres.Crash()
	_, err := a.Client.Dispatch(t.Context(), harness.Project, tackle(maxMissions))
	assert.Equal(t, models.Unavailable, models.CodeOf(err))
	require.NoError(t, c.Postgres.Start())
	grows(t, "launched", launched)

	c.Temporal.Kill9()
	require.NoError(t, a.Restart(), "a server starts without Temporal")
	grows(t, "accepted", accepted)
	c.Temporal.Start(t)
	grows(t, "launched", launched)
	l.stop()

	missions := append(l.accepted, first)
	for i, m := range missions {
		missions[i] = b.AwaitRecord(t, m, func(m models.Record) bool { return m.Status.Final() })
	}
	launches, issueID := map[string]int{}, regexp.MustCompile(harness.Project+`-\d+`)
	for _, run := range runner.Runs() {
		launches[issueID.FindString(run.Name)]++
	}
	unknown := 0
	for _, m := range missions {
		if m.Status == models.Succeeded {
			assert.Equal(t, 1, launches[m.IssueID], m.IssueID)
			continue
		}
		// This runner offers nothing to adopt, so a launch that a kill cut off is reported.
		unknown++
		assert.Contains(t, m.ErrorMessage, "launch outcome unknown", m.IssueID)
		assert.LessOrEqual(t, launches[m.IssueID], 1, m.IssueID)
	}
	t.Logf("%d missions were accepted, and %d of their launches cut off", len(missions), unknown)
	assert.Less(t, unknown, len(missions)/2)

	// The feed came back with PostgreSQL.
	changed = watchMissions(t, b)
	a.Await(t, a.Dispatch(t, harness.Project, models.Request{Operation: models.OpFile, Notes: "One more", IdempotencyKey: "cluster-test-last"}), models.Succeeded)
	changed()
	live, err := b.Client.Missions(t.Context(), api.MissionQuery{Live: true})
	require.NoError(t, err)
	assert.Empty(t, live.Missions)
	for _, site := range []harness.Site{a, b, x, y} {
		assert.NoError(t, site.Stop())
		assert.NotContains(t, site.Log(), pgtest.Password)
	}
}

// watchMissions opens a page's stream, and returns what waits for it to tell of a change.
func watchMissions(t *testing.T, s harness.Site) (changed func()) {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/live?topic=missions", nil)
	require.NoError(t, err)
	req.Header.Set("Authorization", "Bearer "+s.Token)
	res, err := (&http.Client{Timeout: harness.Patience}).Do(req)
	require.NoError(t, err)
	lines := bufio.NewScanner(res.Body)
	next := func() {
		for lines.Scan() {
			if strings.HasSuffix(lines.Text(), "change") {
				return
			}
		}
		require.Failf(t, "the stream ended", "%v", lines.Err())
	}
	next() // it opens with one
	return func() {
		defer res.Body.Close()
		next()
	}
}
