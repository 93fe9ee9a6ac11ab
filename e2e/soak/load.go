package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

// The usual load, which is a large team's at its busiest.
const (
	usualGap      = 2 * time.Second // between missions
	usualLongRuns = 10              // runs that go on throughout
)

const (
	// atOnce bounds the missions under way, so that a slow machine falls behind
	// instead of drowning. Each has an issue to itself.
	atOnce = 50
	// endless, in a prompt, has the runner's agent work until it is cancelled.
	endless = "Work until you are stopped."
)

// site is the server under load, with its runner and its alert receiver.
type site struct {
	size
	server   *harness.Server
	runner   *fakerunner.Runner
	receiver *httptest.Server
	temporal client.Client

	longRuns []models.Record
	missions int
	// latest holds the ids of the last round's missions.
	latest sync.Map
}

func (s *site) open(ctx context.Context, root string) (err error) {
	s.receiver = httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	s.runner = fakerunner.Start(fakerunner.Options{OnRun: func(run *fakerunner.Run) {
		if !strings.Contains(run.Prompt, endless) {
			time.AfterFunc(500*time.Millisecond, func() { run.Finish(fakerunner.Result{Summary: "Done."}) })
		}
	}})
	longRuns := s.times * usualLongRuns
	agent, agentErr := harness.FakeAgent()
	hosted, hostedErr := harness.WriteProject(root, atOnce+longRuns)
	work := harness.Script("sh date +%N > file-1.txt", "say Done.")
	local, localErr := harness.WriteGitProject(filepath.Join(root, "local"), 1, slices.Repeat([]string{work}, atOnce)...)
	s.server, err = harness.New(root)
	if err := errors.Join(agentErr, hostedErr, localErr, err); err != nil {
		return err
	}
	s.server.Args = []string{hosted, "local=" + local}
	s.server.Env = append(append(s.server.Env, harness.WebhookEnv(s.runner, harness.Project)...),
		"BDX_DISPATCH_PROVIDER=webhook,claude", "BDX_CLAUDE_BIN="+agent, "BDX_NOTIFY_WEBHOOK_URL="+s.receiver.URL, "BDX_DISPATCH_RUN_LIMIT=720h")
	if err := s.server.Start(); err != nil {
		return err
	}
	if s.temporal, err = harness.DialTemporal(s.server.TemporalAddress, s.server.TemporalToken); err != nil {
		return err
	}
	_, err = s.server.Client.SetProvider(ctx, "local", "claude")
	for n := 1; n <= longRuns && err == nil; n++ {
		var m models.Record
		m, err = s.server.Client.Dispatch(ctx, harness.Project, endlessRequest(atOnce+n))
		s.longRuns = append(s.longRuns, m)
	}
	return err
}

func endlessRequest(issue int) models.Request {
	return models.Request{Operation: models.OpComment, IssueID: harness.Issue(issue), Text: endless}
}

func (s *site) close() {
	if s.temporal != nil {
		s.temporal.Close()
	}
	if s.server != nil {
		s.server.Close()
	}
	s.runner.Close()
	s.receiver.Close()
}

func (s *site) perRound() int { return s.times * int(s.round/usualGap) }

// load begins a round's missions at an even pace, and waits for their ends.
// Every round has the same mix, in an order of its own.
func (s *site) load(ctx context.Context, round int) error {
	issues := make(chan int, atOnce)
	for n := 1; n <= atOnce; n++ {
		issues <- n
	}
	s.latest.Clear()
	group, working := errgroup.WithContext(ctx)
	pace := time.Tick(usualGap / time.Duration(s.times))
	for _, kind := range rand.New(rand.NewPCG(s.seed, uint64(round))).Perm(s.perRound()) {
		if <-pace; working.Err() != nil {
			break
		}
		issue := <-issues
		s.missions++
		group.Go(func() error {
			defer func() { issues <- issue }()
			ctx, cancel := context.WithTimeout(working, harness.Patience)
			defer cancel()
			return s.mission(ctx, kind%10, issue)
		})
	}
	return errors.Join(group.Wait(), ctx.Err())
}

// mission is followed on its stream, and then looked at. Of ten kinds, one is
// local, one is cancelled and one gets a follow-up.
func (s *site) mission(ctx context.Context, kind, issue int) error {
	const local, cancelled, followedUp = 0, 1, 2
	c, project, want := s.server.Client, harness.Project, models.Succeeded
	req := models.Request{Operation: models.OpTackle, IssueID: harness.Issue(issue)}
	switch kind {
	case local:
		project = "local"
	case cancelled:
		req, want = endlessRequest(issue), models.Cancelled
	}
	m, err := c.Dispatch(ctx, project, req)
	if err == nil && kind == cancelled {
		time.Sleep(200 * time.Millisecond) // for it to launch, as a rule
		_, err = c.Cancel(ctx, m)
	}
	if err == nil {
		m, err = c.Wait(ctx, m)
	}
	if err == nil && kind == followedUp {
		if _, err = c.FollowUp(ctx, m, "Once more.", ""); err == nil {
			m, err = c.Wait(ctx, m)
		}
	}
	if err != nil || m.Status != want {
		return errors.Join(fmt.Errorf("a mission did not end %s: %+v", want, m), err)
	}
	s.latest.Store(m.ID, nil)
	_, pageErr := s.server.Get(ctx, "/missions/"+m.ID)
	_, boardErr := s.server.Get(ctx, "/projects/"+project)
	return errors.Join(pageErr, boardErr)
}
