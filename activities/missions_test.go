package activities

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"

	"bdx/activities/providers"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
)

// scripted is a local provider whose runs end at once, as the test says.
type scripted struct {
	info      models.ProviderInfo
	jobs      []providers.Job
	launchErr error
	adoptErr  error
	report    providers.Report
}

func (p *scripted) Info() models.ProviderInfo { return p.info }

func (p *scripted) Launch(_ context.Context, job providers.Job) (providers.Handle, error) {
	p.jobs = append(p.jobs, job)
	return providers.Handle{AgentID: "agent", RunID: job.Key}, p.launchErr
}

func (p *scripted) FollowUp(ctx context.Context, job providers.Job) (providers.Handle, error) {
	return p.Launch(ctx, job)
}

func (p *scripted) Adopt(_ context.Context, job providers.Job) (providers.Handle, error) {
	return providers.Handle{AgentID: "adopted", RunID: job.Key}, p.adoptErr
}

func (p *scripted) Status(context.Context, providers.Handle) (providers.Report, error) {
	return p.report, nil
}

type bench struct {
	*testing.T
	*Missions
	agent    *scripted
	released []string
}

var (
	admin  = models.Caller{Name: "admin", Role: models.RoleAdmin}
	member = models.Caller{Name: "member", Role: models.RoleMember}
	app    = models.Project{ID: "app", Dir: "/app", Ledger: models.LedgerState{Source: models.SourceBd}}
)

func newBench(t *testing.T) *bench {
	b := &bench{T: t, agent: &scripted{
		info:   models.ProviderInfo{ID: "scripted", Local: true},
		report: providers.Report{Status: models.Succeeded, Summary: "Done."},
	}}
	b.Missions = &Missions{
		Store: storetest.Open(t), Providers: &providers.Set{}, Ledgers: b, Scrubber: config.NewScrubber(),
		Limits: config.Dispatch{RunLimit: time.Hour, LaunchPatience: time.Hour, LostAfter: time.Hour},
		Log:    slog.New(slog.DiscardHandler),
	}
	b.Providers.Add(b.agent)
	b.Gates = []Gate{PolicyGate, b.ApprovalGate(true, time.Hour), UsageLimitGate, WrapUpGate}
	storetest.Seed(t, b.Store, app, models.Issue{ID: "app-1", Title: "One", Status: "open"})
	return b
}

func (b *bench) Refresh(context.Context, string) error { return nil }

func (b *bench) Release(_ context.Context, _ models.Project, issueID, actor string) error {
	b.released = append(b.released, issueID+" "+actor)
	storetest.Seed(b.T, b.Store, app, models.Issue{ID: issueID, Status: "open"})
	return nil
}

func (b *bench) write(f func(*store.Tx) error) { require.NoError(b, b.Store.Write(b.Context(), f)) }

func (b *bench) tackle(by models.Caller, issueID string) *models.Mission {
	m := models.NewMission(by, "app", "scripted", models.Request{Operation: models.OpTackle, IssueID: issueID, IdempotencyKey: rand.Text()})
	b.write(func(tx *store.Tx) error { return tx.CreateMission(m) })
	return m
}

// run runs the activity once, and returns the mission as it leaves it.
func (b *bench) run(m *models.Mission) *models.Mission {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(b.Log))
	env := suite.NewTestActivityEnvironment()
	env.RegisterActivity(b.Missions.Run)
	_, err := env.ExecuteActivity(b.Missions.Run, m.ID)
	require.NoError(b, err)
	m, err = b.Store.Read(b.Context()).Mission(m.ID)
	require.NoError(b, err)
	return m
}

func (b *bench) decide(m *models.Mission, verdict models.Verdict) (a models.Approval) {
	b.write(func(tx *store.Tx) (err error) {
		if a, err = tx.MissionApproval(m.ID); err != nil {
			return err
		}
		return tx.SettleApproval(&a, verdict, "admin")
	})
	return a
}

func (b *bench) releasedCount() int {
	released, err := b.Released(b.Context())
	require.NoError(b, err)
	return len(released)
}

func TestUnknownLaunchIsAdoptedOrFailedButNeverRepeated(t *testing.T) {
	for adoptErr, want := range map[error]models.Status{
		nil:                           models.Succeeded,
		providers.ErrUnsupported:      models.Failed,
		providers.ErrUnknownRun:       models.Queued,
		errors.New("cannot tell yet"): models.Launching,
	} {
		b := newBench(t)
		b.agent.launchErr, b.agent.adoptErr = errors.New("no answer"), adoptErr
		m := b.run(b.tackle(admin, "app-1"))
		assert.Equal(t, want, m.Status)
		if want != models.Queued {
			b.run(m)
		}
		assert.Len(t, b.agent.jobs, 1)
	}
}

func TestDisarmingHoldsWhatIsQueued(t *testing.T) {
	b := newBench(t)
	m := b.tackle(admin, "app-1")
	b.write(func(tx *store.Tx) error { return tx.SetArmed(false) })
	assert.Equal(t, "dispatch is disarmed", b.run(m).WaitReason)
	assert.Zero(t, b.releasedCount())
	b.write(func(tx *store.Tx) error { return tx.SetArmed(true) })
	assert.Equal(t, 1, b.releasedCount())
	assert.Equal(t, models.Succeeded, b.run(m).Status)
}

func TestApprovalIsBoundToWhatWillRun(t *testing.T) {
	b := newBench(t)
	m := b.run(b.tackle(member, "app-1"))
	assert.Equal(t, models.AttentionApproval, b.run(m).Attention, "waking approves nothing")
	first := b.decide(m, models.Approved)
	assert.Contains(t, first.Detail, "One")

	storetest.Seed(t, b.Store, app, models.Issue{ID: "app-1", Title: "Something else"})
	assert.Equal(t, models.AttentionApproval, b.run(m).Attention)
	assert.Empty(t, b.agent.jobs)
	second := b.decide(m, models.Approved)
	assert.Equal(t, models.Succeeded, b.run(m).Status)
	assert.Contains(t, second.Detail, b.agent.jobs[0].Prompt)
}

func TestUnsandboxedRunsNeedTheSwitchAndAnApproval(t *testing.T) {
	b := newBench(t)
	b.agent.info.Unsandboxed = "the kernel has no Landlock"
	m := b.run(b.tackle(admin, "app-1"))
	b.decide(m, models.Denied)
	assert.Equal(t, models.Cancelled, b.run(m).Status)

	b.Gates = []Gate{b.ApprovalGate(true, time.Nanosecond)}
	m = b.run(b.run(b.tackle(admin, "app-1")))
	assert.Equal(t, "Nobody approved the run in time.", m.ErrorMessage)

	b.Gates = []Gate{b.ApprovalGate(false, time.Hour)}
	assert.Contains(t, b.run(b.tackle(admin, "app-1")).ErrorMessage, "BDX_OS_EXEC=1")
	assert.Empty(t, b.agent.jobs)
}

func TestUsageLimitParksTheRunAndPausesItsProvider(t *testing.T) {
	b := newBench(t)
	b.agent.report = providers.Report{Status: models.Queued, Usage: models.Usage{CostUSD: new(0.25)}}
	m := b.run(b.tackle(admin, "app-1"))
	assert.Equal(t, models.Queued, m.Status)
	assert.Equal(t, models.AttentionUsageLimit, b.run(m).Attention)
	assert.Equal(t, models.AttentionUsageLimit, b.run(b.tackle(admin, "app-2")).Attention)
	require.Len(t, b.agent.jobs, 1)

	b.write(func(tx *store.Tx) error { return tx.Pause("scripted", time.Now()) })
	b.agent.report = providers.Report{Status: models.Succeeded, Usage: models.Usage{CostUSD: new(0.5)}}
	m = b.run(m)
	assert.Equal(t, models.Usage{CostUSD: new(0.75)}, m.Usage, "tokens that were never reported stay unknown")
	first, resumed := b.agent.jobs[0], b.agent.jobs[1]
	assert.Equal(t, first.Key, resumed.Previous.RunID)
	assert.NotEqual(t, first.Key, resumed.Key)
	assert.Contains(t, resumed.Prompt, first.Prompt)
}

func TestFailedRunReleasesOnlyItsOwnClaim(t *testing.T) {
	b := newBench(t)
	b.agent.report = providers.Report{Status: models.Failed}
	storetest.Seed(t, b.Store, app, models.Issue{ID: "app-1", Status: "in_progress", Assignee: "someone"})
	assert.Equal(t, "in_progress", b.run(b.tackle(admin, "app-1")).IssueStatus)

	m := b.tackle(admin, "app-1")
	storetest.Seed(t, b.Store, app, models.Issue{ID: "app-1", Status: "in_progress", Assignee: m.LedgerActor()})
	m = b.run(m)
	assert.Equal(t, "open", m.IssueStatus)
	assert.False(t, m.WrappingUp)
	assert.Equal(t, []string{"app-1 " + m.LedgerActor()}, b.released)
}

func TestUnfollowedFindsMissionsWithNoActivity(t *testing.T) {
	b := newBench(t)
	queued := b.tackle(admin, "app-1")
	orphan, followed := b.tackle(admin, "app-2"), b.tackle(admin, "app-3")
	for _, m := range []*models.Mission{orphan, followed} {
		b.change(m, func(_ *store.Tx, m *models.Mission) error {
			return errors.Join(m.Move(models.Launching), m.Move(models.Launched))
		})
	}
	_, release := b.drivers.TakeOver(t.Context(), followed.ID)
	defer release()

	found, err := b.Unfollowed(t.Context(), 0)
	require.NoError(t, err)
	require.Len(t, found, 2)
	assert.ElementsMatch(t, []string{queued.ID, orphan.ID}, []string{found[0].ID, found[1].ID})
	found, err = b.Unfollowed(t.Context(), time.Hour)
	require.NoError(t, err)
	assert.Empty(t, found, "one that has just launched may be between activities")
}

func TestALimitThatHasJustLiftedIsTriedSoon(t *testing.T) {
	b := newBench(t)
	b.agent.report = providers.Report{Status: models.Queued, ResumeAt: time.Now().Add(-time.Second)}
	b.run(b.tackle(admin, "app-1"))
	until, err := b.Store.Read(t.Context()).PausedUntil("scripted")
	require.NoError(t, err)
	assert.Less(t, time.Until(until), time.Minute)
}
