package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"bdx/e2e/fakerunner"
)

// recoveryLimit is how long a run is waited for after the restart.
const recoveryLimit = 2 * time.Minute

// recovery kills a subject with many runs in flight, and times each run from
// the start of the new process until the runner is next asked about it.
func recovery(ctx context.Context, size sizes) ([]row, error) {
	return besideTextbook(size.inFlight, fakerunner.Options{}, func(s subject, runner *fakerunner.Runner) ([]figure, error) {
		if err := fill(ctx, s, runner, size); err != nil {
			return nil, err
		}
		s.kill9()
		time.Sleep(100 * time.Millisecond) // for the runner to serve what the dead process sent
		began := time.Now()
		if err := s.start(); err != nil {
			return nil, err
		}

		var seconds []float64
		waiting := runner.Runs()
		for len(waiting) > 0 && time.Since(began) < recoveryLimit {
			if err := sleep(ctx, 50*time.Millisecond); err != nil {
				return nil, err
			}
			waiting = slices.DeleteFunc(waiting, func(run *fakerunner.Run) bool {
				took := run.PolledAt().Sub(began)
				if took > 0 {
					seconds = append(seconds, took.Seconds())
				}
				return took > 0
			})
		}
		seconds = append(seconds, slices.Repeat([]float64{math.Inf(1)}, len(waiting))...)
		name := fmt.Sprintf("%d followed again after kill -9, ", size.inFlight)
		return []figure{{name + "p50, s", percentile(seconds, 50)}, {name + "all, s", percentile(seconds, 100)}}, nil
	})
}
