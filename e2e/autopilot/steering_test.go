package autopilot_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func TestADryRunNeedsNothingAndAStartDoes(t *testing.T) {
	t.Parallel()
	dir, err := harness.WriteGitProject(t.TempDir(), 1, "", "")
	require.NoError(t, err)
	site := harness.Start(t, dir, harness.FakeAgentEnv(t)...)

	var p api.Plan
	require.NoError(t, json.Unmarshal([]byte(site.CLI(t, "autopilot", "start", "--dry-run", "--json", "SHOP-2")), &p))
	require.Len(t, p.Steps, 1)
	assert.Equal(t, harness.Issue(2), p.Steps[0].IssueID)
	assert.Contains(t, site.CLI(t, "autopilot", "start", "--dry-run"), "Task 1")
	_, err = site.Client.StartAutopilot(t.Context(), harness.Project, api.AutopilotRequest{NoVerify: true})
	assert.ErrorContains(t, err, "linked bd workspace")
	missions, err := site.Client.Missions(t.Context(), api.MissionQuery{})
	require.NoError(t, err)
	assert.Zero(t, missions.Total)
}

func TestWhatPausesIt(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	r.issue("a", "exit 1")
	r.issue("b", "true") // changes nothing
	r.issue("c", until("go")+work)
	r.issue("d", "test -e from-main; "+work, "c")
	r.start("BDX_AUTOPILOT_PAUSE_AFTER=2", "BDX_AUTOPILOT_MAX_FIXES=1")
	r.commit("go.mod", "module demo")
	_, err := r.Client.StartAutopilot(t.Context(), "demo", api.AutopilotRequest{})
	require.ErrorContains(t, err, `--verify "go test ./..."`)

	id := r.fly("--no-verify", "--parallel=1", "--key=the-only-one", "demo-a", "demo-b").Autopilot.ID
	assert.Equal(t, id, r.fly("--no-verify", "--key=the-only-one", "demo-a", "demo-b").Autopilot.ID)
	a := r.awaitState(models.AutopilotPaused)
	assert.Contains(t, a.Autopilot.Reason, "2 issues in a row")
	assert.Contains(t, node(a, "a").Detail, "its agent failed")
	assert.Contains(t, node(a, "b").Detail, "changed nothing")
	assert.Equal(t, []int{2, 2}, []int{r.runs("a"), r.runs("b")})
	assert.Len(t, awaitAlert(t, r.Site, "It has paused"), 1)
	_, err = r.Client.StartAutopilot(t.Context(), "demo", api.AutopilotRequest{NoVerify: true})
	assert.ErrorContains(t, err, "already has an autopilot")
	r.CLI(t, "autopilot", "resume")
	r.awaitState(models.AutopilotFinished)

	r.fly("--no-verify", "demo-c", "demo-d")
	r.awaitNode("c", "working")
	r.CLI(t, "disarm")
	assert.Contains(t, r.awaitState(models.AutopilotPaused).Autopilot.Reason, "disarmed")
	_, err = r.Client.SteerAutopilot(t.Context(), "demo", "resume")
	assert.ErrorContains(t, err, "disarmed")
	r.CLI(t, "arm")

	r.commit("from-main", "new")
	r.git("switch", "bdx/integration")
	before := r.git("rev-parse", "HEAD")
	r.write("go", "")
	r.CLI(t, "autopilot", "resume")
	assert.Contains(t, r.awaitState(models.AutopilotPaused).Autopilot.Reason, "bdx/integration is checked out")
	assert.Equal(t, before, r.git("rev-parse", "HEAD"))

	r.git("switch", "main")
	r.CLI(t, "autopilot", "resume")
	assert.Equal(t, 2, r.awaitState(models.AutopilotFinished).Counts[models.NodeDone])
}

func TestQuestionsAndUsageLimitsAreNeitherFailureNorSuccess(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	r.issue("asks", `if [ $RUN = 1 ]; then echo "QUESTION: which?"; else `+work+"; fi")
	r.issue("free", work)
	r.issue("next", work, "asks")
	r.start("BDX_AUTOPILOT_PAUSE_AFTER=1", "BDX_AUTOPILOT_MAX_ATTEMPTS=1", "BDX_AUTOPILOT_MAX_FIXES=0")
	r.ledger.Run(t, "update", "demo-free", "--description="+harness.Script("limit 5", agentScript))
	r.fly("--verify=true", "--parallel=1")

	asks := r.awaitNode("asks", "question")
	a := r.await(func(a api.Autopilot) bool { return node(a, "free").State == models.NodeDone })
	assert.Contains(t, r.Said(t, mission(node(a, "free")), models.FromSystem)[0], "usage limit")
	assert.Equal(t, models.AutopilotRunning, a.Autopilot.State)
	assert.Zero(t, r.runs("next"))

	r.commit("from-main", "new")
	r.CLI(t, "reply", asks.MissionID, "The first.")
	assert.Equal(t, 3, r.awaitState(models.AutopilotFinished).Counts[models.NodeDone])
	r.git("merge", "--ff-only", "bdx/integration")
}

func TestUnmergedWorkOfAClosedBlockerHoldsItsDependent(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	r.issue("a", work+"; bd close $ID")
	r.issue("b", work, "a")
	r.issue("slow", work)
	r.start("BDX_AUTOPILOT_VERIFY_LIMIT=3s", "BDX_AUTOPILOT_MAX_FIXES=0")
	r.Await(t, r.Dispatch(t, "demo", models.Request{Operation: models.OpTackle, IssueID: "demo-a"}), models.Succeeded)
	r.fly("--verify=sleep 600")
	a := r.awaitState(models.AutopilotFinished)
	assert.Contains(t, node(a, "b").Detail, "the work on bdx/demo-a is not in bdx/integration")
	assert.Contains(t, node(a, "slow").Detail, "time limit")
	assert.Equal(t, r.git("rev-parse", "main"), r.git("rev-parse", "bdx/integration"))
}

func TestStartPauseResumeAndStopFromThePage(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	r.issue("a", work)
	r.issue("b", "bd update $ID --claim; "+work+"\n"+until("never"), "a")
	r.issue("c", work, "b")
	r.start()
	tab := r.browse(t)
	tab.Go("/autopilots")
	tab.Click("button", "Start on")
	tab.Fill("[name=verify]", "true")
	tab.Fill("[name=usd]", "0.01")
	tab.Inspect("autopilot-start")
	tab.Click("dialog button", "Start")
	tab.See("#needs", "budget ($0.01) is spent")
	tab.Inspect("autopilot-parked")
	tab.Fill("[name=usd]", "5")
	tab.Click("button", "Set limits")
	tab.See("#counts", "1 running")
	tab.Click("button", "Pause")
	tab.Click("button", "Resume")
	tab.See("#autopilot-state", "Running")
	tab.Click("button", "Stop")
	tab.See("#autopilot-state", "Stopped")
}

// An operator cancels the workflow, which is a stop.
func TestAStopCancelsMissionsAndKeepsTheirWork(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	r.issue("a", "bd update $ID --claim; bd close $ID; "+work+"; echo demo-ready >> $SHARED/runs\n"+until("never"))
	r.issue("b", work, "a")
	r.start()
	id := r.fly("--verify=true").Autopilot.ID
	r.await(func(api.Autopilot) bool { return r.runs("ready") == 1 })
	require.NoError(t, r.temporal().CancelWorkflow(t.Context(), id, ""))

	a := r.awaitState(models.AutopilotStopped)
	r.Await(t, mission(node(a, "a")), models.Cancelled)
	assert.Equal(t, map[string]string{"a": "open", "b": "open"}, r.inLedger())
	assert.Equal(t, "done", r.git("show", "bdx/demo-a:demo-a.txt"))
	assert.Len(t, awaitAlert(t, r.Site, "stopped by a Temporal operator"), 1)
}

func TestRecordHistory(t *testing.T) {
	prefix := harness.RecordingPrefix(t)
	r := prepare(t)
	r.issue("a", work)
	r.start()
	id := r.fly("--verify=true").Autopilot.ID
	r.awaitState(models.AutopilotFinished)
	harness.RecordHistory(t, "../../workflows/testdata", prefix+"-autopilot", harness.History(t, r.temporal(), id))
}
