package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
	"bdx/server/client"
)

const (
	// runLimit is how long a run that takes a second may take through any crashes.
	runLimit = 2 * harness.Patience
	// slow is how long it may take between two of them, before that is remarked on.
	slow = 20 * time.Second
)

// user works on one issue, a run at a time, and remembers what bdx said.
type user struct {
	*campaign
	lane   *lane
	issue  int
	random *rand.Rand
	runs   []*attempt
	// busySince is when the latest run began, in Unix nanoseconds.
	busySince atomic.Int64
}

// attempt is a run as its user saw it.
type attempt struct {
	plan
	began  time.Time
	number int // within its mission
	// submit makes the request. It may be repeated, as its key stays the same.
	submit func() (models.Record, error)
	m      models.Record

	// What the user means to do: a cancelAfter of 0 is no cancel.
	cancelAfter        time.Duration
	byMember, approves bool
	// What bdx has accepted.
	cancelled, decided bool
}

func (u *user) work(ctx context.Context) error {
	for !u.closing.Load() {
		a := u.next(ctx)
		u.runs = append(u.runs, a)
		u.busySince.Store(a.began.UnixNano())
		if err := u.seeThrough(ctx, a); err != nil {
			return a.describe(err)
		}
		u.ended.Add(1)
		if u.lane.server.recovered.Store(true); u.lane.host != nil {
			u.lane.host.recovered.Store(true)
		}
	}
	return nil
}

func (a *attempt) describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\nThe run is %s, number %d of %+v", err, a.tag, a.number, a.m)
}

// next picks the next run: a follow-up, a retry or a new Tackle.
func (u *user) next(ctx context.Context) *attempt {
	a := &attempt{began: time.Now(), number: 1, approves: u.random.IntN(4) > 0, plan: plan{
		lane: u.lane, issue: u.issue, tag: fmt.Sprintf("%s-%d-%05d", u.lane.project, u.issue, len(u.runs)+1),
		takes:  upTo(u.random, time.Second),
		ending: []ending{succeeds, succeeds, asks, fails, hangs}[u.random.IntN(5)],
	}}
	if after := 1 + upTo(u.random, 2*time.Second); u.random.IntN(8) == 0 || a.ending == hangs {
		a.cancelAfter = after
	}
	by := u.lane.admin
	if a.byMember = u.random.IntN(3) == 0; a.byMember {
		by = u.lane.member
	}
	last := &attempt{}
	if u.random.IntN(3) > 0 && len(u.runs) > 0 {
		last = u.runs[len(u.runs)-1]
	}
	switch last.m.Status {
	case models.Succeeded:
		u.tally.add("follow-ups")
		a.number = last.number + 1
		a.submit = func() (models.Record, error) {
			return by.FollowUp(ctx, last.m, u.lane.agents.instructions(u.lane, u.issue), a.tag)
		}
	case models.Failed, models.Cancelled:
		u.tally.add("retries")
		a.submit = func() (models.Record, error) { return by.Retry(ctx, last.m, a.tag) }
	default:
		u.tally.add("dispatches")
		a.submit = func() (models.Record, error) { return u.tackle(ctx, by, a.tag) }
	}
	return a
}

func (u *user) tackle(ctx context.Context, by *client.Client, key string) (models.Record, error) {
	return by.Dispatch(ctx, u.lane.project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(u.issue), IdempotencyKey: key})
}

// seeThrough submits a run twice, steers it to its end, and judges that.
func (u *user) seeThrough(ctx context.Context, a *attempt) (err error) {
	if err := u.lane.agents.assign(a.plan); err != nil {
		return err
	}
	if a.m, err = insist(ctx, a.submit); err != nil {
		return err
	}
	if err := a.replay(ctx); err != nil {
		return err
	}
	remark := sync.OnceFunc(func() {
		u.tally.add("runs that were slow with no kill")
		fmt.Fprintf(u.out, "%s is still %s after %s with no kill: %s\n", a.m.ID, a.m.Status, slow, a.m.WaitReason)
	})
	for !a.m.Status.Final() {
		if time.Since(a.began) > slow && u.lane.undisturbed() > slow {
			remark()
		}
		if err := errors.Join(u.steer(ctx, a), sleep(ctx, 100*time.Millisecond)); err != nil {
			return err
		}
		if a.m, err = a.read(ctx); err != nil {
			return err
		}
	}
	if err := u.judge(a); err != nil {
		return err
	}
	return errors.Join(u.dismiss(ctx, a), a.replay(ctx))
}

func (a *attempt) replay(ctx context.Context) error {
	again, err := insist(ctx, a.submit)
	if err != nil {
		return err
	}
	return oneLaunch.require(again.ID == a.m.ID, "a replay made the mission %s", again.ID)
}

func (a *attempt) read(ctx context.Context) (models.Record, error) {
	m, err := insist(ctx, func() (models.Record, error) { return a.lane.admin.Get(ctx, a.m) })
	if err != nil {
		return a.m, errors.Join(acceptedMeansKept.require(models.CodeOf(err) != models.NotFound, "the mission is gone"), err)
	}
	return m, nil
}

// steer does what is due for a live run.
func (u *user) steer(ctx context.Context, a *attempt) (err error) {
	switch age := time.Since(a.began); {
	case age > runLimit:
		t := u.lane.agents.trace(a.plan)
		return errors.Join(
			trueStatus.require(t.alive || t.starts == 0, "the agent is gone, and the mission is live"),
			acceptedMeansKept.require(false, "the run is not over after %s; cancelled: %t, decided: %t", runLimit, a.cancelled, a.decided))
	case a.m.Attention == models.AttentionApproval && !a.decided && !a.cancelled:
		return u.decide(ctx, a)
	case a.cancelAfter > 0 && age > a.cancelAfter && !a.cancelled:
		u.tally.add("cancels")
		_, err = insist(ctx, func() (models.Record, error) { return u.lane.admin.Cancel(ctx, a.m) })
		a.cancelled = true
	}
	return err
}

// decide answers an approval. Until then the mission is sure to be live, so this
// is the moment to ask for a second one on its issue.
func (u *user) decide(ctx context.Context, a *attempt) error {
	admin := u.lane.admin
	rival, rivalErr := insist(ctx, func() (models.Record, error) { return u.tackle(ctx, admin, a.tag+"-rival") })
	waiting, err := insist(ctx, func() (api.Approvals, error) { return admin.Approvals(ctx) })
	if err != nil {
		return err
	}
	i := slices.IndexFunc(waiting.Approvals, func(ap models.Approval) bool { return ap.MissionID == a.m.ID })
	if err := errors.Join(
		oneLaunch.require(models.CodeOf(rivalErr) == models.Conflict, "a second Tackle of the issue got %q, %v", rival.ID, rivalErr),
		youWillBeFound.require(i >= 0, "the console lacks the approval"),
		noPromotion.require(u.lane.agents.trace(a.plan).starts == 0, "the agent started before its approval"),
	); err != nil {
		return err
	}
	u.tally.add("approvals and denials")
	_, err = insist(ctx, func() (api.ApprovalEnvelope, error) { return admin.Decide(ctx, waiting.Approvals[i].ID, a.approves) })
	a.decided = true
	return err
}

// dismiss finds a failure or a question in the console, and sets it aside.
func (u *user) dismiss(ctx context.Context, a *attempt) error {
	if a.m.Status != models.Failed && a.m.Attention != models.AttentionQuestion {
		return nil
	}
	needs, err := insist(ctx, func() (needs api.Needs, err error) {
		err = u.lane.admin.Do(ctx, "GET", "/api/needs", nil, &needs)
		return needs, err
	})
	if err != nil {
		return err
	}
	listed := slices.ContainsFunc(needs.Missions, func(m api.Mission) bool { return m.ID == a.m.ID })
	_, err = insist(ctx, func() (any, error) {
		return nil, u.lane.admin.Do(ctx, "POST", "/api/projects/"+a.m.ProjectID+"/dispatch/"+a.m.ID+"/dismiss", nil, &api.RequestEnvelope{})
	})
	return errors.Join(youWillBeFound.require(listed, "the console does not list the mission as needing anyone"), err)
}

// insist repeats a call until a server that is up answers it.
func insist[T any](ctx context.Context, call func() (T, error)) (answer T, err error) {
	_ = harness.Until(func() error { // whose error is err
		answer, err = call()
		if ctx.Err() == nil && (errors.Is(err, client.ErrUnreachable) || errors.Is(err, client.ErrDropped)) {
			return err
		}
		return nil
	})
	return answer, err
}
