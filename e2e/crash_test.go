package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestKill9LosesNothingAndDoublesNothing(t *testing.T) {
	t.Parallel()
	survive(t, func(*rig) {})
}

func TestLosingTemporalsFilesLosesNothingAndDoublesNothing(t *testing.T) {
	t.Parallel()
	survive(t, func(r *rig) {
		dir := filepath.Join(r.DataDir, "temporal")
		require.DirExists(t, dir)
		require.NoError(t, os.RemoveAll(dir))
	})
}

// survive brings one mission to each moment of a launch, a follow-up and a
// cancel, and kills the server under all of them at once.
func survive(t *testing.T, damage func(*rig)) {
	r := newRig(t, fakerunner.Options{}, "BDX_DISPATCH_LAUNCH_PATIENCE=10m")
	var launch, followUp, cancel moments
	launch.after, _ = r.running(t)
	unwatched, unwatchedRun := r.running(t)
	for _, m := range followUp.all() {
		*m = r.finished(t)
	}
	for _, m := range cancel.all() {
		*m, _ = r.running(t)
	}

	r.followUp(t, followUp.after, "more")
	r.Await(t, followUp.after, models.Running)
	r.cancel(t, cancel.after)
	r.Await(t, cancel.after, models.Cancelled)

	r.holdOne(t, fakerunner.Launch, fakerunner.BeforeActing, func() { launch.arrived = r.tackle(t) })
	r.holdOne(t, fakerunner.Launch, fakerunner.BeforeAnswering, func() { launch.acted = r.tackle(t) })
	r.holdOne(t, fakerunner.FollowUp, fakerunner.BeforeActing, func() { r.followUp(t, followUp.arrived, "more") })
	r.holdOne(t, fakerunner.FollowUp, fakerunner.BeforeAnswering, func() { r.followUp(t, followUp.acted, "more") })
	// Followers must not see these two cancels work before the crash.
	r.runner.Hook(fakerunner.Status, fakerunner.HangUp)
	r.holdOne(t, fakerunner.Cancel, fakerunner.BeforeActing, func() { r.cancel(t, cancel.arrived) })
	r.holdOne(t, fakerunner.Cancel, fakerunner.BeforeAnswering, func() { r.cancel(t, cancel.acted) })

	// What is accepted now cannot be sent. Disarming ends the attempts, so that
	// the crash cannot fall inside one.
	r.runner.Down()
	launch.before = r.tackle(t)
	r.followUp(t, followUp.before, "more")
	r.cancel(t, cancel.before)
	r.arm(t, false)
	for _, m := range []models.Record{launch.before, followUp.before} {
		r.AwaitRecord(t, m, func(m models.Record) bool { return strings.Contains(m.WaitReason, "disarmed") })
	}

	r.Kill9()
	damage(r)
	unwatchedRun.Finish(fakerunner.Result{Summary: "ended meanwhile"})
	r.runner.Hook(fakerunner.Status, nil)
	require.NoError(t, r.runner.Up())
	require.NoError(t, r.Start())
	r.arm(t, true)

	t.Run("launch", func(t *testing.T) { r.checkStarts(t, launch, 1) })
	t.Run("follow-up", func(t *testing.T) { r.checkStarts(t, followUp, 2) })
	t.Run("cancel", func(t *testing.T) {
		for _, m := range cancel.all() {
			r.Await(t, *m, models.Cancelled)
			assert.True(t, r.run(t, *m, 1).Cancelled())
			r.checkCounts(t, *m, 1, 1)
		}
	})
	t.Run("a run that ended while the server was away", func(t *testing.T) {
		assert.Equal(t, "ended meanwhile", r.Await(t, unwatched, models.Succeeded).ResultSummary)
		r.checkCounts(t, unwatched, 1, 1)
	})
	// The counts include requests that had no effect, so nothing was sent twice.
	assert.Equal(t, r.missionCount(t), r.runner.Calls(fakerunner.Launch))
	assert.Equal(t, len(followUp.all()), r.runner.Calls(fakerunner.FollowUp))
}

// moments holds a mission for each point at which a request to the runner can
// meet a crash.
type moments struct {
	before  models.Record // accepted by bdx, and not sent
	arrived models.Record // at the runner, which has done nothing
	acted   models.Record // carried out, and not answered
	after   models.Record // answered and recorded
}

func (m *moments) all() []*models.Record {
	return []*models.Record{&m.before, &m.arrived, &m.acted, &m.after}
}

// checkStarts checks missions whose nth run was being started. A version 1
// runner cannot say whether an unanswered request took effect, so bdx must own
// up to that rather than send it again.
func (r *rig) checkStarts(t *testing.T, at moments, n int) {
	for _, m := range []models.Record{at.before, at.after} {
		r.finish(t, m, n, "done after the crash")
		r.checkCounts(t, m, n, n)
	}
	for _, m := range []models.Record{at.arrived, at.acted} {
		assert.Contains(t, r.Await(t, m, models.Failed).ErrorMessage, "launch outcome unknown")
	}
	r.checkCounts(t, at.arrived, n-1, n)
	r.checkCounts(t, at.acted, n, n)
}

func (r *rig) checkCounts(t *testing.T, m models.Record, runs, exchanges int) {
	t.Helper()
	assert.Len(t, r.runs(m), runs)
	assert.Len(t, r.Said(t, m, models.FromOperator), exchanges)
	assert.Len(t, r.Said(t, m, models.FromAgent), exchanges)
}

func (r *rig) arm(t *testing.T, armed bool) {
	t.Helper()
	_, err := r.Client.Arm(t.Context(), armed)
	require.NoError(t, err)
}

func TestACrashBetweenARunsEndAndItsWorkflowsLeavesNoOrphan(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{})
	m, _ := r.running(t)
	c := r.temporal(t)
	harness.Eventually(t, func() error {
		listed, err := c.CountWorkflow(t.Context(), &workflowservice.CountWorkflowExecutionsRequest{Query: "WorkflowId = '" + m.ID + "'"})
		if err == nil && listed.GetCount() == 0 {
			return errors.New("the workflow is not listed yet")
		}
		return err
	})
	r.Kill9()
	dir, midRun := filepath.Join(r.DataDir, "temporal"), filepath.Join(t.TempDir(), "temporal")
	require.NoError(t, os.CopyFS(midRun, os.DirFS(dir)))
	require.NoError(t, r.Start())
	r.finish(t, m, 1, "done")

	r.Kill9()
	require.NoError(t, errors.Join(os.RemoveAll(dir), os.Rename(midRun, dir)))
	require.NoError(t, r.Start())
	r.awaitWorkflow(t, m)
	r.checkCounts(t, m, 1, 1)
}

func TestCleanStopLeavesAgentsWorking(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{})
	m, run := r.running(t)
	require.NoError(t, r.Stop())
	assert.False(t, run.Cancelled())
	require.NoError(t, r.Start())
	r.finish(t, m, 1, "done after the restart")
	r.checkCounts(t, m, 1, 1)
}

func TestRemovedProviderShowsResultsAndRefusesActions(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{})
	done := r.AwaitRecord(t, r.finished(t), func(m models.Record) bool { return m.IssueStatus != "" }) // its last change
	live, run := r.running(t)
	r.Env = append(r.Env, "BDX_DISPATCH_PROVIDER=none")
	require.NoError(t, r.Restart())

	assert.Equal(t, done, r.Await(t, done, models.Succeeded))
	_, err := r.Client.FollowUp(t.Context(), done, "more", "")
	assert.Equal(t, models.Forbidden, models.CodeOf(err), err)
	_, err = r.Client.Cancel(t.Context(), live)
	assert.Equal(t, models.Forbidden, models.CodeOf(err), err)
	assert.False(t, run.Cancelled())
	assert.Len(t, r.runner.Runs(), 2)
}
