package ladder

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakedevin"
	"bdx/e2e/harness"
	"bdx/models"
)

func task(mode string) models.CodingTaskArgs {
	return models.CodingTaskArgs{Target: target, Title: "Mend the cart", Task: "It loses items.", Mode: mode}
}

// stallingBd is bd, but a create stalls while the file "before" or "after" exists.
const stallingBd = `#!/bin/sh
stall() { while [ -e "$0.$1" ]; do echo $$ > "$0.stalled"; sleep 0.05; done; }
[ "$1" = create ] || exec '%[1]s' "$@"
stall before
'%[1]s' "$@" || exit
stall after
`

// once checks that a finished task did each thing once, and returns it.
func (r *rig) once(c models.Call, steps ...models.ToolName) models.Call {
	c = r.ended(c, models.Succeeded)
	var tools []models.ToolName
	for _, step := range c.Children {
		tools = append(tools, step.Tool)
	}
	assert.Equal(r, steps, tools)
	assert.Equal(r, map[string]string{c.Result.IssueID: "open"}, r.issues())
	assert.Len(r, r.bullets(page, models.IssueBullet), 1)
	assert.Len(r, r.bullets(page, models.CardBullet), 1)
	assert.Equal(r, models.CodePages+strings.ToLower(c.Result.IssueID), c.Result.Page)
	assert.Len(r, r.bullets(c.Result.Page, models.OutputBullet), 1)
	return c
}

func TestKill9AtEachStepOfACodingTask(t *testing.T) {
	r := prepare(t).withLedger()
	bd := filepath.Join(t.TempDir(), "bd")
	r.write(bd, fmt.Sprintf(stallingBd, r.ledger.Bin))
	r.Env = append(r.Env, "BDX_BD_BIN="+bd)
	for _, hold := range []string{bd + ".before", bd + ".after", r.claude + ".hold"} {
		r.write(hold, "")
	}
	crashInBd := func(where string) {
		r.until("bd stalled "+where+" creating", func() bool { return os.Remove(bd+".stalled") == nil })
		r.Kill9()
		require.NoError(t, os.Remove(bd+"."+where))
		_ = os.Remove(bd + ".stalled") // it may have been written again
		r.started()
	}
	args := task("run")
	args.Plugin = r.plugin()

	c := r.started().call(models.ToolCodingTask, args)
	r.started().asked(c, models.ToolTaskCreate)
	r.started().approve(c, models.ToolTaskCreate)
	crashInBd("before")
	crashInBd("after")
	r.asked(c, models.ToolClaudeRun)
	r.started().approve(c, models.ToolClaudeRun)
	r.started().until("the agent started", func() bool { return len(r.starts()) > 0 })
	r.started().Kill9()
	require.NoError(t, os.Remove(r.claude+".hold")) // it exits while bdx is down
	r.started().asked(c, models.ToolPluginInstall)
	r.started().approve(c, models.ToolPluginInstall)
	r.started()

	r.once(c, models.ToolTaskCreate, models.ToolClaudeRun, models.ToolPluginInspect, models.ToolPluginInstall, models.ToolResultFile)
	assert.Len(t, r.starts(), 1)
	assert.Len(t, r.terminals(), 1)
}

func TestAFastExitIsNotMissed(t *testing.T) {
	r := prepare(t, "BDX_TOOLS_RELAX=code.task.create").withLedger().started()
	c := r.approve(r.call(models.ToolCodingTask, task("RUN")), models.ToolClaudeRun)
	c = r.once(c, models.ToolTaskCreate, models.ToolClaudeRun, models.ToolResultFile)
	assert.Contains(t, r.CLI(t, "pages", "show", c.Result.Page), "The cart is mended.")
	assert.Contains(t, r.CLI(t, "calls", c.ID), "approved by admin")
}

func TestACodingTaskWaitsForItsPrefilledTerminal(t *testing.T) {
	r := prepare(t, "BDX_TOOLS_RELAX=code.task.create,code.claude.prefill").withLedger().started()
	c := r.await(r.call(models.ToolCodingTask, task("")), func(c models.Call) bool { return c.Current().Result.TerminalID != "" })
	assert.Contains(t, r.CLI(t, "calls", c.ID, "--wait"), "press Enter")
	r.until("people were told", func() bool {
		alerts, _ := os.ReadFile(filepath.Join(r.DataDir, "alerts.jsonl")) // absent before the first
		return strings.Contains(string(alerts), "Press Enter")
	})
	id := c.Current().Result.TerminalID
	_, err := r.AwaitTerminal(t.Context(), id, models.Terminal.Attachable)
	require.NoError(t, err)
	viewer, err := r.Attach(t.Context(), id, 0, nil)
	require.NoError(t, err)
	_, err = viewer.Expect(t.Context(), "items.")
	require.NoError(t, err)
	require.NoError(t, viewer.Type(t.Context(), "; exit\r"))
	r.once(c, models.ToolTaskCreate, models.ToolClaudePrefill, models.ToolResultFile)
}

func TestACodingTaskOnDevin(t *testing.T) {
	devin := fakedevin.Start(t, func(s *fakedevin.Session, _ string) {
		s.Say("Done.")
		s.OpenPullRequest(harness.RepositoryURL + "/pull/7")
		s.Set("running", "finished")
	})
	r := prepare(t, append(devin.Env(), "BDX_TOOLS_RELAX=code.task.create,code.devin.run")...).withLedger().started()
	r.CLI(t, "pages", "link", page, "--repo", harness.RepositoryURL)
	c := r.once(r.call(models.ToolCodingTask, task("devin")), models.ToolTaskCreate, models.ToolDevinRun, models.ToolResultFile)
	assert.Equal(t, harness.RepositoryURL+"/pull/7", c.Result.URL)
	assert.Len(t, devin.Sessions(), 1)
}

func TestACodingTaskStopsWithItsStep(t *testing.T) {
	r := prepare(t, "BDX_TOOLS_RELAX=code.task.create").withLedger().started()
	c := r.call(models.ToolCodingTask, task("run"))
	r.asked(c, models.ToolClaudeRun)
	r.CLI(t, "calls", "cancel", c.ID)
	assert.Equal(t, models.Withdrawn, r.ended(c, models.Cancelled).Current().Approval.Verdict)

	failing := task("run")
	failing.Task = "fail"
	c = r.ended(r.approve(r.call(models.ToolCodingTask, failing), models.ToolClaudeRun), models.Failed)
	assert.Len(t, c.Children, 2)
	assert.Len(t, r.starts(), 1)
}

// TestRecordHistories adds to the histories that package workflows replays.
func TestRecordHistories(t *testing.T) {
	prefix := harness.RecordingPrefix(t)
	r := prepare(t).withLedger().started()
	record := func(workflow, id string) {
		harness.RecordHistory(t, "../../workflows/testdata", prefix+"_"+workflow, harness.History(t, r.temporal(), id))
	}
	args := task("run")
	args.Plugin = r.plugin()
	c := r.call(models.ToolCodingTask, args)
	for _, gated := range []models.ToolName{models.ToolTaskCreate, models.ToolClaudeRun, models.ToolPluginInstall} {
		r.approve(c, gated)
	}
	c = r.ended(c, models.Succeeded)
	record(models.CodingTaskWorkflow, c.ID)
	record(models.ToolCallWorkflow, r.ended(r.approve(r.call(models.ToolClaudeRun, run), models.ToolClaudeRun), models.Succeeded).ID)

	r.CLI(t, "pages", "tick", page, c.Result.IssueID)
	r.awaitBox(c.Result.IssueID, models.Ticked)
	record(models.CloseTickedWorkflow, c.Children[0].Result.BulletID)
}
