package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

// streams times an event's way to its clients while many streams are open: each
// on a mission of its own, and all on one. The baseline has hardly any open.
func streams(ctx context.Context, size sizes) (rows []row, err error) {
	for _, c := range []struct {
		name string
		take func(context.Context, sizes, int) ([]float64, error)
	}{
		{"commit to client, %d streams on as many missions, p%d, ms", streamEach},
		{"agent to client, %d streams on one mission, p%d, ms", streamOne},
	} {
		many, err := c.take(ctx, size, size.inFlight)
		if err != nil {
			return rows, err
		}
		one, err := c.take(ctx, size, 1)
		if err != nil {
			return rows, err
		}
		for _, p := range []int{50, 99} {
			rows = append(rows, row{figure{fmt.Sprintf(c.name, size.inFlight, p), percentile(many, p)}, figure{"1 stream", percentile(one, p)}})
		}
	}
	return rows, nil
}

// streamEach keeps streams open on running missions, and times the results of
// further ones, from inside the transaction that stores each.
func streamEach(ctx context.Context, size sizes, open int) (ms []float64, err error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	_, err = onStage(open+size.samples, fakerunner.Options{}, func(s subject, runner *fakerunner.Runner) ([]figure, error) {
		server := s.(product).server
		// watch returns once the nth issue has a running mission and an open stream.
		watch := func(n int, result chan<- time.Time) (models.Record, error) {
			m, err := server.Client.Dispatch(ctx, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(n)})
			if err != nil {
				return m, err
			}
			return m, listen(ctx, server, m, func(event models.Event) {
				if event.Type == models.EventResult {
					result <- time.Now()
				}
			})
		}
		err := each(ctx, open, size.clients, func(_ context.Context, n int) error {
			_, err := watch(n, make(chan time.Time, 1))
			return err
		})
		if err := errors.Join(err, sleep(ctx, size.settle)); err != nil {
			return nil, err
		}
		for n := open + 1; n <= open+size.samples; n++ {
			result := make(chan time.Time, 1)
			m, err := watch(n, result)
			for err == nil && len(runner.Runs()) < n {
				err = sleep(ctx, time.Millisecond)
			}
			if err != nil {
				return nil, err
			}
			runner.Runs()[n-1].Finish(fakerunner.Result{Summary: "done"})
			select {
			case <-ctx.Done():
				return nil, ctx.Err()
			case heard := <-result:
				turns, err := server.Client.Turns(ctx, m)
				if err != nil {
					return nil, err
				}
				ms = append(ms, heard.Sub(turns[len(turns)-1].CreatedAt).Seconds()*1000)
			}
		}
		return nil, nil
	}, func(s *stage) subject { return product{s} })
	return ms, err
}

// streamOne times what one local agent says, until each of its viewers has it.
func streamOne(ctx context.Context, size sizes, open int) (ms []float64, err error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	agent, err := harness.FakeAgent()
	if err != nil {
		return nil, err
	}
	remarks := min(size.samples, maxLocalSamples)
	_, err = onStage(1, instant, func(s subject, _ *fakerunner.Runner) ([]figure, error) {
		server := s.(product).server
		gate := filepath.Join(server.Home, "go")
		steps := append([]string{"await " + gate}, slices.Repeat([]string{"raw sleep 0.5", "now"}, remarks)...)
		m, err := server.Client.Dispatch(ctx, harness.Project, models.Request{Operation: models.OpFile, Notes: harness.Script(steps...)})
		if err != nil {
			return nil, err
		}
		delays := make(chan time.Duration, open*remarks)
		err = each(ctx, open, size.clients, func(context.Context, int) error {
			return listen(ctx, server, m, func(event models.Event) {
				if said, err := strconv.ParseInt(event.Text, 10, 64); err == nil && event.Type == models.EventAssistant {
					delays <- time.Since(time.Unix(0, said))
				}
			})
		})
		for err = errors.Join(err, os.WriteFile(gate, nil, 0o600)); err == nil && len(ms) < cap(delays); {
			select {
			case delay := <-delays:
				ms = append(ms, delay.Seconds()*1000)
			case <-time.After(harness.Patience):
				err = fmt.Errorf("only %d of %d events arrived", len(ms), cap(delays))
			}
		}
		return nil, err
	}, func(s *stage) subject {
		s.server.Env = append(s.server.Env, "BDX_DISPATCH_PROVIDER=claude", "BDX_CLAUDE_BIN="+agent)
		return product{s}
	})
	return ms, err
}

// listen passes a mission's events to hear, in the background until ctx ends.
// It returns once the first has come.
func listen(ctx context.Context, server *harness.Server, m models.Record, hear func(models.Event)) error {
	opened := make(chan error, 1)
	var first sync.Once
	go func() {
		for event, err := range server.Client.Events(ctx, m, 0) {
			first.Do(func() { opened <- err })
			hear(event)
		}
	}()
	return <-opened
}
