package main

import (
	"context"
	"time"

	"bdx/e2e/fakerunner"
)

const (
	warmUp = 10
	// rest lets the bookkeeping of one mission end before the next is timed.
	rest = 25 * time.Millisecond
)

// instant is a runner whose runs succeed as they start.
var instant = fakerunner.Options{OnRun: func(run *fakerunner.Run) { run.Finish(fakerunner.Result{Summary: "done"}) }}

// launchLatency times one mission after another, from just before it is
// submitted until the runner has its launch.
func launchLatency(ctx context.Context, size sizes) ([]row, error) {
	return besideTextbook(warmUp+size.samples, instant, func(s subject, runner *fakerunner.Runner) ([]figure, error) {
		var ms []float64
		for n := 1; n <= warmUp+size.samples; n++ {
			time.Sleep(rest)
			began := time.Now()
			if err := complete(ctx, s, n); err != nil {
				return nil, err
			}
			ms = append(ms, runner.Runs()[n-1].At.Sub(began).Seconds()*1000)
		}
		return []figure{
			{"submit to launch, p50, ms", percentile(ms[warmUp:], 50)},
			{"submit to launch, p99, ms", percentile(ms[warmUp:], 99)},
		}, nil
	})
}

// complete submits a mission and sees it through.
func complete(ctx context.Context, s subject, n int) error {
	wait, err := s.submit(ctx, n)
	if err != nil {
		return err
	}
	return wait()
}
