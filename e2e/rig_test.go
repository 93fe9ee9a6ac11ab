package e2e

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestMain(m *testing.M) { harness.Main(m) }

// rig is a server with one project, whose missions go to a runner.
type rig struct {
	harness.Site
	runner *fakerunner.Runner
	issues atomic.Int32 // how many have been used
}

func newRig(t *testing.T, opts fakerunner.Options, env ...string) *rig {
	t.Helper()
	dir, err := harness.WriteProject(t.TempDir(), 50)
	require.NoError(t, err)
	runner := startRunner(t, opts)
	return &rig{Site: harness.Start(t, dir, append(harness.WebhookEnv(runner, harness.Project), env...)...), runner: runner}
}

func startRunner(t *testing.T, opts fakerunner.Options) *fakerunner.Runner {
	runner := fakerunner.Start(opts)
	t.Cleanup(func() {
		runner.Close()
		assert.Zero(t, runner.Rejected(), "requests that broke the runner contract")
	})
	return runner
}

func (r *rig) freshIssue() string { return harness.Issue(int(r.issues.Add(1))) }

// tackle submits a Tackle of an issue that has had none.
func (r *rig) tackle(t *testing.T) models.Record {
	t.Helper()
	return r.Dispatch(t, harness.Project, models.Request{Operation: models.OpTackle, IssueID: r.freshIssue()})
}

// running returns a new mission whose agent is at work.
func (r *rig) running(t *testing.T) (models.Record, *fakerunner.Run) {
	t.Helper()
	m := r.Await(t, r.tackle(t), models.Running)
	return m, r.run(t, m, 1)
}

// finished returns a new mission that has succeeded.
func (r *rig) finished(t *testing.T) models.Record {
	t.Helper()
	return r.finish(t, r.tackle(t), 1, "first answer")
}

// finish lets a mission's nth run succeed, and waits until bdx knows.
func (r *rig) finish(t *testing.T, m models.Record, n int, summary string) models.Record {
	t.Helper()
	r.run(t, m, n).Finish(fakerunner.Result{Summary: summary})
	m = r.Await(t, m, models.Succeeded)
	require.Equal(t, summary, m.ResultSummary)
	return m
}

func (r *rig) cancel(t *testing.T, m models.Record) {
	t.Helper()
	_, err := r.Client.Cancel(t.Context(), m)
	require.NoError(t, err)
}

func (r *rig) followUp(t *testing.T, m models.Record, text string) {
	t.Helper()
	_, err := r.Client.FollowUp(t.Context(), m, text, "")
	require.NoError(t, err)
}

// runs returns all that the runner has started for a mission, whether or not
// bdx knows of it.
func (r *rig) runs(m models.Record) []*fakerunner.Run {
	var runs []*fakerunner.Run
	agents := map[string]bool{}
	for _, run := range r.runner.Runs() {
		if agents[run.AgentID] || strings.Contains(run.Prompt, m.ID) {
			agents[run.AgentID] = true
			runs = append(runs, run)
		}
	}
	return runs
}

// run waits for a mission's nth run, counting from 1.
func (r *rig) run(t *testing.T, m models.Record, n int) *fakerunner.Run {
	t.Helper()
	harness.Eventually(t, func() error {
		if got := len(r.runs(m)); got < n {
			return fmt.Errorf("the runner has %d runs of %s, not %d", got, m.ID, n)
		}
		return nil
	})
	return r.runs(m)[n-1]
}

// awaitRemark waits until bdx has said something in a mission's conversation.
func (r *rig) awaitRemark(t *testing.T, m models.Record, words string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if said := r.Said(t, m, models.FromSystem); !strings.Contains(strings.Join(said, "\n"), words) {
			return fmt.Errorf("no remark has %q: %q", words, said)
		}
		return nil
	})
}

// hook sets a hook on the runner until the test ends.
func (r *rig) hook(t *testing.T, e fakerunner.Endpoint, hook fakerunner.Hook) {
	r.runner.Hook(e, hook)
	t.Cleanup(func() { r.runner.Hook(e, nil) })
}

// holdOne leaves the request that act causes hanging in the runner.
func (r *rig) holdOne(t *testing.T, e fakerunner.Endpoint, at fakerunner.Moment, act func()) (release func()) {
	t.Helper()
	gate := r.runner.Hold(e, at)
	defer r.runner.Hook(e, nil)
	act()
	select {
	case <-gate.Reached:
	case <-time.After(harness.Patience):
		t.Fatalf("no %s request came", e)
	}
	return gate.Release
}

func (r *rig) temporal(t *testing.T) client.Client {
	t.Helper()
	c, err := harness.DialTemporal(r.TemporalAddress, r.TemporalToken)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

// awaitWorkflow waits until a mission's workflow has ended, in whatever way.
func (r *rig) awaitWorkflow(t *testing.T, m models.Record) {
	t.Helper()
	c := r.temporal(t)
	harness.Eventually(t, func() error {
		described, err := c.DescribeWorkflowExecution(t.Context(), m.ID, "")
		if err == nil && described.GetWorkflowExecutionInfo().GetCloseTime() == nil {
			return errors.New("the workflow is still running")
		}
		return err
	})
}

func dispatchPath(m models.Record) string {
	return "/api/projects/" + m.ProjectID + "/dispatch/" + m.ID
}
