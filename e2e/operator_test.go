package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/e2e/testenv"
	"bdx/models"
)

func TestTemporalCLI(t *testing.T) {
	t.Parallel()
	bin := testenv.Program(t, "temporal")
	r := newRig(t, fakerunner.Options{})
	as := func(t *testing.T, token string, args ...string) (string, error) {
		args = slices.Concat([]string{"workflow"}, args, []string{"--address", r.TemporalAddress, "--tls=false", "--api-key=" + token})
		cmd := exec.CommandContext(t.Context(), bin, args...)
		cmd.Env = []string{"HOME=" + r.Home}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	workflow := func(t *testing.T, args ...string) string {
		out, err := as(t, r.TemporalToken, args...)
		require.NoError(t, err, out)
		return out
	}

	for name, args := range map[string][]string{
		"cancel":        {"cancel"},
		"terminate":     {"terminate"},
		"cancel signal": {"signal", "--name", "cancel"},
	} {
		t.Run(name+" stops the agent", func(t *testing.T) {
			m, run := r.running(t)
			workflow(t, append(args, "--workflow-id", m.ID)...)
			r.Await(t, m, models.Cancelled)
			assert.True(t, run.Cancelled())

			// The operator's cancel is spent, and does not fall on the next run.
			r.followUp(t, m, "go on after all")
			r.finish(t, m, 2, "done")
		})
	}

	t.Run("is refused without the token", func(t *testing.T) {
		m, _ := r.running(t)
		for _, token := range []string{"", r.Token} {
			out, err := as(t, token, "cancel", "--workflow-id", m.ID)
			assert.Error(t, err)
			assert.Contains(t, out, "unauthorized")
		}
		r.finish(t, m, 1, "undisturbed")
	})

	t.Run("a follow-up signal during a run is refused in a turn", func(t *testing.T) {
		m, _ := r.running(t)
		workflow(t, "signal", "--workflow-id", m.ID, "--name", "follow-up", "--input", `{"text":"more"}`)
		r.awaitRemark(t, m, "refused")
		r.awaitWorkflow(t, r.finish(t, m, 1, "done"))
		assert.Len(t, r.runs(m), 1)
	})

	signalWithStart := func(t *testing.T, m models.Record) {
		workflow(t, "signal-with-start", "--workflow-id", m.ID, "--type", models.MissionWorkflow, "--task-queue", models.TaskQueue,
			"--signal-name", "follow-up", "--signal-input", `{"text":"more"}`)
	}
	t.Run("signal-with-start follows up", func(t *testing.T) {
		m := r.finished(t)
		signalWithStart(t, m)
		assert.Equal(t, "more", r.run(t, m, 2).Prompt)
		r.finish(t, m, 2, "second answer")
		r.checkCounts(t, m, 2, 2)
	})
	t.Run("signal-with-start obeys policy", func(t *testing.T) {
		m := r.finished(t)
		r.arm(t, false)
		defer r.arm(t, true)
		signalWithStart(t, m)
		r.awaitRemark(t, m, "disarmed")
		r.awaitWorkflow(t, m)
		assert.Len(t, r.runs(m), 1)
	})

	t.Run("queries the status", func(t *testing.T) {
		m, _ := r.running(t)
		var answer struct{ QueryResult []models.StatusReport }
		out := workflow(t, "query", "--workflow-id", m.ID, "--type", "status", "--output", "json")
		require.NoError(t, json.Unmarshal([]byte(out), &answer), out)
		assert.Equal(t, []models.StatusReport{{Status: models.Running, Run: 1}}, answer.QueryResult)
	})

	t.Run("finds a workflow by project, issue and operation", func(t *testing.T) {
		tackle := r.finished(t)
		comment := r.Dispatch(t, harness.Project, models.Request{Operation: models.OpComment, IssueID: tackle.IssueID, Text: "hello"})
		r.finish(t, comment, 1, "said")
		finds := func(query string, want ...string) {
			harness.Eventually(t, func() error {
				var listed []struct{ Execution struct{ WorkflowID string } }
				out := workflow(t, "list", "--query", query, "--output", "json")
				require.NoError(t, json.Unmarshal([]byte(out), &listed), out)
				var ids []string
				for _, w := range listed {
					ids = append(ids, w.Execution.WorkflowID)
				}
				slices.Sort(ids)
				if slices.Sort(want); !slices.Equal(slices.Compact(ids), want) {
					return fmt.Errorf("%s finds %q, not %q", query, ids, want)
				}
				return nil
			})
		}
		finds(fmt.Sprintf("BdxProject = %q AND BdxIssue = %q", harness.Project, tackle.IssueID), tackle.ID, comment.ID)
		finds(`BdxOperation = "comment"`, comment.ID)
	})
}

func TestTemporalWebUI(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{})
	workflowPath := func(m models.Record) string { return "/temporal/api/v1/namespaces/default/workflows/" + m.ID }

	t.Run("is for admins", func(t *testing.T) {
		m, _ := r.running(t)
		for _, path := range []string{"/temporal/", workflowPath(m)} {
			assert.Equal(t, http.StatusOK, r.HTTP(t, http.MethodGet, path, "").Status, path)
			assert.NotEqual(t, http.StatusOK, r.HTTP(t, http.MethodGet, path, "", "Authorization", "").Status, path)
		}
		for _, credential := range []string{"", "Bearer wrong"} {
			res := r.HTTP(t, http.MethodPost, workflowPath(m)+"/cancel", "{}", "Authorization", credential)
			assert.Equal(t, http.StatusUnauthorized, res.Status)
		}
		r.finish(t, m, 1, "undisturbed")
	})

	for _, button := range []string{"cancel", "terminate", "signal/cancel"} {
		t.Run(button+" stops the agent", func(t *testing.T) {
			m, run := r.running(t)
			res := r.HTTP(t, http.MethodPost, workflowPath(m)+"/"+button, "{}")
			require.Equal(t, http.StatusOK, res.Status, res.Body)
			r.Await(t, m, models.Cancelled)
			assert.True(t, run.Cancelled())
		})
	}
}
