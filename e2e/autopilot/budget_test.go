package autopilot_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func (r *rig) tackle(name string) models.Record {
	return r.Dispatch(r.t, "demo", models.Request{Operation: models.OpTackle, IssueID: "demo-" + name})
}

func (r *rig) awaitParked(m models.Record, reason string) models.Record {
	r.t.Helper()
	m = r.AwaitRecord(r.t, m, func(m models.Record) bool { return m.Attention == models.AttentionBudget || m.Status.Final() })
	require.Equal(r.t, models.Queued, m.Status, "%+v", m)
	require.Contains(r.t, m.WaitReason, reason)
	return m
}

// firstRun is a script whose first run prints a line as the agent itself, and then goes on with more.
func (r *rig) firstRun(name, line, more string) {
	r.ledger.Run(r.t, "update", "demo-"+name, "--description="+harness.Script(
		"sh echo begun > begun.txt", fmt.Sprintf(`raw if [ $RUN = 1 ]; then echo '%s'; %s; fi`, line, more), "sh echo $ARGS",
	))
	harness.Eventually(r.t, func() error {
		found, err := r.Client.Issue(r.t.Context(), "demo", "demo-"+name)
		if found.Issue.Description == "" {
			return fmt.Errorf("the mirror lacks the script: %w", err)
		}
		return nil
	})
}

func TestEachLimitParksAMissionStartedByHand(t *testing.T) {
	const (
		bigMessage = `{"type":"assistant","message":{"id":"m1","usage":{"input_tokens":900,"output_tokens":200},"content":[]}}`
		capReached = `{"type":"result","subtype":"error_max_budget_usd","is_error":true,"total_cost_usd":2.5}`
	)
	for name, c := range map[string]struct{ setting, line, more, reason, raise, then string }{
		"time":   {"BDX_BUDGETS_MISSION_TIME=4s", "", "sleep 600", "(4s of agent time)", "--time=1h", "--resume"},
		"tokens": {"BDX_BUDGETS_MISSION_TOKENS=1000", bigMessage, "sleep 600", "(1,000 tokens)", "--tokens=5000", "--resume"},
		"money":  {"BDX_BUDGETS_MISSION_USD=2", capReached, `echo $ARGS | grep -q 'max-budget-usd 2$' && kill $PPID`, "($2.00)", "--usd=10", "--max-budget-usd 10"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := prepare(t)
			r.issue("a", "")
			r.start(c.setting)
			r.firstRun("a", c.line, c.more)
			m := r.awaitParked(r.tackle("a"), "the mission's budget "+c.reason)
			assert.Equal(t, "begun", r.git("show", "bdx/demo-a:begun.txt"))
			assert.Equal(t, models.AttentionBudget, awaitAlert(t, r.Site, "bdx budget "+m.ID)[0].Attention)
			if name != "money" {
				assert.Contains(t, r.CLI(t, "budget", m.ID), "cost unknown")
			}

			require.NoError(t, r.Restart())
			r.awaitParked(m, c.reason)
			r.CLI(t, "budget", m.ID, c.raise)
			assert.Contains(t, r.Await(t, m, models.Succeeded).ResultSummary, c.then)
		})
	}
}

func TestSharedBudgetsHoldAcrossMissionsAndRestarts(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	for _, name := range []string{"a", "b", "c", "d", "hand"} {
		r.issue(name, work)
	}
	r.start("BDX_BUDGETS_DAILY_TOKENS=440") // four runs

	// Each run may cost all that is left, so the others wait for it.
	id := r.fly("--verify=true", "--parallel=4", "--usd=0.02", "demo-a,demo-b,demo-c,demo-d").Autopilot.ID
	parked := func(a api.Autopilot) bool { return a.Counts[models.NodeDone] == 2 && a.Counts[models.NodeStuck] == 2 }
	r.await(parked)
	assert.Len(t, awaitAlert(t, r.Site, "the autopilot's budget ($0.02) is spent"), 1)
	require.NoError(t, r.Restart())
	assert.InDelta(t, 0.02, *r.await(parked).Budget.Spent.USD, 1e-9)

	r.CLI(t, "budget", id, "--usd=1")
	assert.Equal(t, 4, r.awaitState(models.AutopilotFinished).Counts[models.NodeDone])

	m := r.awaitParked(r.tackle("hand"), "demo's budget for")
	r.CLI(t, "budget", "--tokens=1000")
	r.Await(t, m, models.Succeeded)
}
