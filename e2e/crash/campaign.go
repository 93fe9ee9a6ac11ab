package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// usersPerLane is one more than the agents that may run, so that some wait.
const usersPerLane = 4

// tally counts what happened, which shows what a campaign has covered.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(what ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range what {
		t.counts[name]++
	}
}

type campaign struct {
	*stage
	out   io.Writer
	tally tally
	// ended counts the runs that users have seen through.
	ended atomic.Int64
	// closing tells users to begin no more runs.
	closing atomic.Bool
}

// runCampaign returns its counts, and stops at the first broken promise. The
// seed fixes every choice, but not what a kill happens to interrupt.
func runCampaign(ctx context.Context, root string, kills int, seed uint64, out io.Writer) (map[string]int, error) {
	c := &campaign{stage: &stage{root: root}, out: out, tally: tally{counts: map[string]int{}}}
	defer c.close()
	if err := c.open(ctx); err != nil {
		return nil, err
	}
	began := time.Now()
	group, working := errgroup.WithContext(ctx)
	var users []*user
	for _, l := range c.lanes {
		for n := 1; n <= usersPerLane; n++ {
			u := &user{campaign: c, lane: l, issue: n, random: rand.New(rand.NewPCG(seed, uint64(len(users)+1)))}
			users = append(users, u)
			group.Go(func() error { return u.work(working) })
		}
	}
	group.Go(func() error {
		defer c.closing.Store(true)
		return c.rampage(working, users, kills, rand.New(rand.NewPCG(seed, 0)))
	})
	err := group.Wait()
	if err == nil {
		err = c.audit(ctx, users)
	}
	for _, name := range slices.Sorted(maps.Keys(c.tally.counts)) {
		fmt.Fprintf(out, "%7d  %s\n", c.tally.counts[name], name)
	}
	if fmt.Fprintf(out, "Seed %d, %s.\n", seed, time.Since(began).Round(time.Second)); err == nil {
		fmt.Fprintln(out, "All seven promises held.")
	}
	return c.tally.counts, errors.Join(err, ctx.Err())
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// upTo returns a random time shorter than limit.
func upTo(random *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(limit)))
}
