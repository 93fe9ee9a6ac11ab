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

// awaitMirror waits until the server has read an issue's status.
func (r *rig) awaitMirror(name, status string) {
	harness.Eventually(r.t, func() error {
		found, err := r.Client.Issue(r.t.Context(), "demo", "demo-"+name)
		if err == nil && found.Issue.Status != status {
			return fmt.Errorf("%s is still %s", name, found.Issue.Status)
		}
		return err
	})
}

func TestClosingABlockerDoesNotStandInForItsWork(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	r.issue("live", work+"; bd close $ID\n"+until("go"))
	r.issue("after-live", work, "live")
	r.issue("epic", "")
	r.issue("after-epic", work, "epic")
	r.issue("broken", "touch broken")
	r.issue("after-broken", work, "broken")
	r.issue("asks", `echo "QUESTION: which?"`) // which keeps the autopilot running
	r.start("BDX_AUTOPILOT_MAX_FIXES=0")
	r.ledger.Run(t, "dep", "add", "demo-live", "demo-epic", "--type=parent-child")

	live := r.tackle("live")
	r.awaitMirror("live", models.IssueClosed)
	p, err := r.Client.PlanAutopilot(t.Context(), "demo", models.Selection{IssueIDs: []string{"demo-after-live"}})
	require.NoError(t, err)
	assert.Empty(t, p.Steps, "its blocker's agent is still at work")
	r.write("go", "")
	r.Await(t, live, models.Succeeded)

	r.ledger.Run(t, "close", "demo-epic")
	r.fly("--verify=test ! -e broken")
	r.awaitNode("broken", "the check fails")
	r.ledger.Run(t, "close", "demo-broken")
	a := r.await(func(a api.Autopilot) bool { return node(a, "after-broken").NeedsYou || r.runs("after-broken") > 0 })
	assert.Contains(t, node(a, "after-broken").Detail, "the work on bdx/demo-broken is not in")
	r.awaitNode("after-epic", "the work on bdx/demo-live is not in")
}

func TestAnIssueClaimedAfterItWasPickedIsLeftAlone(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	r.issue("a", work)
	r.start()
	r.git("branch", "bdx/integration")
	r.commit("from-main", "new") // which is checked between the pick and the start
	r.fly("--verify=" + until("go"))
	r.awaitNode("a", "starting")
	r.ledger.Run(t, "update", "demo-a", "--status=in_progress", "--assignee=ada")
	r.awaitMirror("a", models.IssueInProgress)
	r.write("go", "")
	assert.Contains(t, node(r.awaitState(models.AutopilotFinished), "a").Detail, "claimed by ada")
	assert.Zero(t, r.runs("a"))
}

func TestLandedWorkClosesAnIssueThatHasGainedABlocker(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	r.issue("a", work+"; bd dep add $ID demo-other")
	r.issue("other", work)
	r.start()
	r.fly("--verify=true", "demo-a")
	r.awaitState(models.AutopilotFinished)
	assert.Equal(t, map[string]string{"a": "closed", "other": "open"}, r.inLedger())
}
