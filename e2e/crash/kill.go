package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/prometheus/procfs"

	"bdx/activities/process"
	"bdx/e2e/harness"
)

// outage is how long before a kill the alert receiver goes down. It is short,
// as a receiver that fails for long is left alone for five minutes.
const outage = 400 * time.Millisecond

// lullEvery is how many kills there are from one lull to the next.
const lullEvery = 10

// rampage makes the kills. It keeps pace with the users rather than the clock,
// so that on any machine there is new work to interrupt, and a node that it
// picks has ended a run since its last kill.
func (c *campaign) rampage(ctx context.Context, users []*user, kills int, random *rand.Rand) error {
	for n := 1; n <= kills; n++ {
		goal, pause, victim, pick, down := c.ended.Load()+2, upTo(random, 300*time.Millisecond), random.IntN(3+len(c.nodes)), random.Int(), random.IntN(4) == 0
		if err := harness.Until(func() error {
			recovered := victim > len(c.nodes) || c.nodes[victim%len(c.nodes)].recovered.Load()
			return acceptedMeansKept.require(c.ended.Load() >= goal && recovered || ctx.Err() != nil, "runs have stopped ending")
		}); err != nil {
			return err
		}
		if down {
			c.tally.add("outages of the alert receiver")
			pause += outage
		}
		c.receiver.down.Store(down)
		err := sleep(ctx, pause)
		if err == nil {
			err = c.kill(victim, pick)
		}
		if err != nil {
			return err
		}
		if n%lullEvery == 0 {
			lull(ctx, users)
		}
		if n%50 == 0 {
			fmt.Fprintf(c.out, "%d kills, %d runs\n", n, c.ended.Load())
		}
	}
	return nil
}

// lull waits until each user has begun another run. A run that a crash left
// stuck would otherwise be freed, unnoticed, by the next restart.
func lull(ctx context.Context, users []*user) {
	began := time.Now().UnixNano()
	for slices.ContainsFunc(users, func(u *user) bool { return u.busySince.Load() < began }) {
		if sleep(ctx, 50*time.Millisecond) != nil { // as after a run has passed runLimit
			return
		}
	}
}

// kill ends a node and starts it again, or ends one of its keepers. The first
// node, which has two lanes, is the likeliest victim.
func (c *campaign) kill(victim, pick int) error {
	for _, n := range c.nodes {
		if !n.Running() {
			return fmt.Errorf("%s ended by itself", n.name)
		}
		if err := n.findKeepers(); err != nil {
			return err
		}
	}
	n := c.nodes[victim%len(c.nodes)]
	if victim > len(c.nodes) {
		if n = c.hosts[victim%len(c.hosts)]; len(n.keepers) > 0 {
			n.lastKeeperKill.Store(time.Now().UnixNano())
			if n.keepers[pick%len(n.keepers)].kill() {
				c.receiver.down.Store(false)
				c.tally.add("kills", "kills of a keeper")
				return nil
			}
		}
	}
	n.lastKill.Store(time.Now().UnixNano())
	n.Kill9()
	c.receiver.down.Store(false)
	c.tally.add("kills", "kills of "+n.name)
	began := time.Now()
	err := n.Start()
	if took := time.Since(began); took > slow/2 {
		fmt.Fprintf(c.out, "%s took %s to start\n", n.name, took.Round(time.Second))
	}
	n.recovered.Store(false)
	return err
}

// findKeepers notes the keepers among the node's children. They are remembered,
// as they stay its keepers once it has been killed.
func (n *node) findKeepers() error {
	all, err := procfs.AllProcs()
	for _, p := range all {
		stat, err := p.Stat()
		if err != nil || stat.PPID != n.PID() {
			continue
		}
		found := identity{p.PID, stat.Starttime}
		if args, _ := p.CmdLine(); len(args) == 2 && args[1] == process.Command && !slices.Contains(n.keepers, found) {
			n.keepers = append(n.keepers, found)
		}
	}
	n.keepers = slices.DeleteFunc(n.keepers, func(k identity) bool { return !k.alive() })
	return err
}

// identity names a process even after its pid has gone to another.
type identity struct {
	pid   int
	start uint64
}

func (id identity) alive() bool {
	p, err := procfs.NewProc(id.pid)
	if err != nil {
		return false
	}
	stat, err := p.Stat()
	return err == nil && stat.Starttime == id.start && stat.State != "Z"
}

// kill reports whether the process was still there to be killed.
func (id identity) kill() bool {
	p, err := os.FindProcess(id.pid) // first, as the handle stays with the process that it found
	if err != nil {
		return false
	}
	defer p.Release() //nolint:errcheck // it cannot fail on Unix
	return id.alive() && p.Kill() == nil
}
