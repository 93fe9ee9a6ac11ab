package main

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"bdx/e2e/fakerunner"
)

// throughput counts whole missions a second, for runs that are over at the
// first poll and at the third.
func throughput(ctx context.Context, size sizes) (rows []row, err error) {
	for _, polls := range []int{1, 3} {
		more, err := besideTextbook(size.missions, instant, func(s subject, runner *fakerunner.Runner) ([]figure, error) {
			runner.Hook(fakerunner.Status, runningUntilPoll(polls))
			began := time.Now()
			err := each(ctx, size.missions, size.clients, func(ctx context.Context, n int) error { return complete(ctx, s, n) })
			rate := float64(size.missions) / time.Since(began).Seconds()
			if launched := len(runner.Runs()); err == nil && launched != size.missions {
				err = fmt.Errorf("%d missions launched %d agents", size.missions, launched)
			}
			return []figure{{fmt.Sprintf("%d-poll missions a second", polls), rate}}, err
		})
		if err != nil {
			return rows, err
		}
		rows = append(rows, more...)
	}
	return rows, nil
}

// runningUntilPoll hides each run's result until its nth poll.
func runningUntilPoll(n int) fakerunner.Hook {
	var mu sync.Mutex
	polls := map[string]int{}
	return func(w http.ResponseWriter, req *http.Request, serve http.HandlerFunc) {
		mu.Lock()
		polls[req.URL.Path]++
		early := polls[req.URL.Path] < n
		mu.Unlock()
		if early {
			fakerunner.Answer(http.StatusOK, `{"status":"running"}`)(w, req, serve)
			return
		}
		serve(w, req)
	}
}
