package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

var alone = flag.Bool("alone", false, "leave out the textbook workflow, which cannot keep up with 1,000 in flight")

// subject is a way to get missions done on a stage.
type subject interface {
	// start and kill9 deal with every process that the subject needs.
	start() error
	kill9()
	pids() []int
	// submit starts a mission on the nth issue. wait returns once the mission
	// has succeeded and its workflow has closed.
	submit(ctx context.Context, n int) (wait func() error, err error)
}

// stage is a fresh installation of bdx, with a runner of its own.
type stage struct {
	server   *harness.Server
	runner   *fakerunner.Runner
	temporal client.Client // set by the first start
}

func (s *stage) start() (err error) {
	if err = s.server.Start(); err == nil && s.temporal == nil {
		s.temporal, err = harness.DialTemporal(s.server.TemporalAddress, s.server.TemporalToken)
	}
	return err
}

func (s *stage) kill9()      { s.server.Kill9() }
func (s *stage) pids() []int { return []int{s.server.PID()} }

// product is bdx, used through its HTTP API.
type product struct{ *stage }

func (p product) submit(ctx context.Context, n int) (func() error, error) {
	m, err := p.server.Client.Dispatch(ctx, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(n)})
	return func() error {
		m, err := p.server.Client.Wait(ctx, m)
		if err != nil {
			return err
		}
		if m.Status != models.Succeeded {
			return fmt.Errorf("a mission ended %s: %s", m.Status, m.ErrorMessage)
		}
		return p.temporal.GetWorkflow(ctx, m.ID, "").Get(ctx, nil)
	}, err
}

// measure takes figures from a subject that has been started.
type measure func(subject, *fakerunner.Runner) ([]figure, error)

// besideTextbook takes the same figures from bdx and then from the textbook
// workflow, each on a stage with the given number of issues.
func besideTextbook(issues int, opts fakerunner.Options, take measure) ([]row, error) {
	ours, err := onStage(issues, opts, take, func(s *stage) subject { return product{s} })
	if err != nil {
		return nil, fmt.Errorf("bdx: %w", err)
	}
	rows := make([]row, len(ours))
	for i := range rows {
		rows[i].figure = ours[i]
	}
	if *alone {
		return rows, nil
	}
	theirs, err := onStage(issues, opts, take, func(s *stage) subject { return &textbook{stage: s} })
	if err != nil {
		return rows, fmt.Errorf("textbook: %w", err)
	}
	for i := range rows {
		rows[i].baseline = figure{"textbook", theirs[i].value}
	}
	return rows, nil
}

func onStage(issues int, opts fakerunner.Options, take measure, cast func(*stage) subject) ([]figure, error) {
	root, err := os.MkdirTemp("", "bdx-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(root)
	dir, err := harness.WriteProject(root, issues)
	if err != nil {
		return nil, err
	}
	s := &stage{runner: fakerunner.Start(opts)}
	defer s.runner.Close()
	if s.server, err = harness.New(root); err != nil {
		return nil, err
	}
	defer s.server.Close()
	s.server.Args = []string{dir}
	s.server.Env = append(s.server.Env, harness.WebhookEnv(s.runner, harness.Project)...)
	// The textbook has no request budget, so bdx gets none either.
	s.server.Env = append(s.server.Env, "BDX_DISPATCH_WEBHOOK_REQUESTS_PER_SECOND=1000000")

	sub := cast(s)
	defer sub.kill9()
	if err := sub.start(); err != nil {
		return nil, err
	}
	defer s.temporal.Close()
	if _, ours := sub.(product); ours && *profile != "" {
		saved := make(chan error, 1)
		go func() { saved <- saveProfile(s.server) }()
		figures, err := take(sub, s.runner)
		return figures, errors.Join(err, <-saved)
	}
	return take(sub, s.runner)
}

// each calls do with 1 to n, from a number of clients at once.
func each(ctx context.Context, n, clients int, do func(ctx context.Context, n int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(clients)
	for i := 1; i <= n && ctx.Err() == nil; i++ {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}
