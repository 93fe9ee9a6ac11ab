package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"bdx/e2e/fakerunner"
)

const restarts = 9

// restart times a server that has done some missions, from its spawn after a
// kill -9 until /healthz answers. The baseline is its restart before it did any.
func restart(ctx context.Context, size sizes) (rows []row, err error) {
	_, err = onStage(size.missions, instant, func(s subject, _ *fakerunner.Runner) ([]figure, error) {
		empty, err := timeRestarts(s)
		if err == nil {
			err = each(ctx, size.missions, size.clients, func(ctx context.Context, n int) error { return complete(ctx, s, n) })
		}
		if err != nil {
			return nil, err
		}
		used, err := timeRestarts(s)
		rows = []row{{figure{fmt.Sprintf("restart after %d missions, p50, s", size.missions), used}, figure{"no missions", empty}}}
		return nil, err
	}, func(s *stage) subject { return product{s} })
	return rows, err
}

func timeRestarts(s subject) (median float64, err error) {
	var seconds []float64
	for range restarts {
		s.kill9()
		began := time.Now()
		if err := s.start(); err != nil {
			return 0, err
		}
		seconds = append(seconds, time.Since(began).Seconds())
	}
	return percentile(seconds, 50), nil
}

// idle measures a server with a linked folder and nothing to do.
func idle(ctx context.Context, size sizes) ([]row, error) {
	return besideTextbook(1, instant, func(s subject, _ *fakerunner.Runner) ([]figure, error) {
		errSettle := sleep(ctx, size.settle)
		began := time.Now()
		before, errBefore := usageOf(s.pids())
		errWait := sleep(ctx, size.window)
		after, errAfter := usageOf(s.pids())
		return []figure{
			{"idle, % of a core", 100 * (after.cpuSeconds - before.cpuSeconds) / time.Since(began).Seconds()},
			{"idle, RSS, MB", after.megabytes},
		}, errors.Join(errSettle, errBefore, errWait, errAfter)
	})
}

// cliLatency times a whole `bdx list`, with a mission to list. The baseline is
// the same binary printing its help, which calls no server.
func cliLatency(ctx context.Context, size sizes) (rows []row, err error) {
	_, err = onStage(1, instant, func(s subject, _ *fakerunner.Runner) ([]figure, error) {
		server := s.(product).server
		errMission := complete(ctx, s, 1)
		list, errList := timeEach(size.samples, func() error { return server.Command("list").Run() })
		help, errHelp := timeEach(size.samples, func() error { return server.Command("--help").Run() })
		if err := errors.Join(errMission, errList, errHelp); err != nil {
			return nil, err
		}
		rows = []row{{figure{"a CLI call, p50, ms", percentile(list, 50)}, figure{"process start", percentile(help, 50)}}}
		return nil, nil
	}, func(s *stage) subject { return product{s} })
	return rows, err
}
