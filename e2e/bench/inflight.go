package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/procfs"

	"bdx/e2e/fakerunner"
)

// inFlight measures what it costs to follow many runs that do not end. The
// rate of polls shows whether a subject keeps up.
func inFlight(ctx context.Context, size sizes) ([]row, error) {
	return besideTextbook(size.inFlight, fakerunner.Options{}, func(s subject, runner *fakerunner.Runner) ([]figure, error) {
		if err := fill(ctx, s, runner, size); err != nil {
			return nil, err
		}
		began, polls := time.Now(), runner.Calls(fakerunner.Status)
		before, errBefore := usageOf(s.pids())
		errWait := sleep(ctx, size.window)
		after, errAfter := usageOf(s.pids())
		seconds := time.Since(began).Seconds()
		name := fmt.Sprintf("%d in flight, ", size.inFlight)
		return []figure{
			{name + "cores", (after.cpuSeconds - before.cpuSeconds) / seconds},
			{name + "RSS, MB", after.megabytes},
			{name + "polls a second", float64(runner.Calls(fakerunner.Status)-polls) / seconds},
		}, errors.Join(errBefore, errWait, errAfter)
	})
}

// fill starts the missions, and waits until all are launched and have settled.
func fill(ctx context.Context, s subject, runner *fakerunner.Runner, size sizes) error {
	err := each(ctx, size.inFlight, size.clients, func(ctx context.Context, n int) error {
		_, err := s.submit(ctx, n)
		return err
	})
	for err == nil && len(runner.Runs()) < size.inFlight {
		err = sleep(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("with %d launched: %w", len(runner.Runs()), err)
	}
	return sleep(ctx, size.settle)
}

type usage struct{ cpuSeconds, megabytes float64 }

// usageOf adds up what the processes have used. It needs Linux.
func usageOf(pids []int) (total usage, err error) {
	for _, pid := range pids {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return total, err
		}
		stat, err := process.Stat()
		if err != nil {
			return total, err
		}
		total.cpuSeconds += stat.CPUTime()
		total.megabytes += float64(stat.ResidentMemory()) / 1e6
	}
	return total, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
