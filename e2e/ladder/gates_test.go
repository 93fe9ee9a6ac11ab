package ladder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"

	"bdx/models"
)

var run = models.RunArgs{Target: target, Task: "Mend the cart"}

func TestAForgedSignalRunsNothing(t *testing.T) {
	r := prepare(t).started()
	c := r.call(models.ToolClaudeRun, run)
	approval, temporal := r.asked(c, c.Tool), r.temporal()
	looks := func() (n int) {
		for events := temporal.GetWorkflowHistory(t.Context(), c.ID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			require.NoError(t, err)
			if event.GetEventType() == enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED {
				n++
			}
		}
		return n
	}
	r.until("the workflow waits", func() bool { return looks() > 0 })
	before, forged := looks(), approval
	forged.Verdict, forged.DecidedBy = models.Approved, "admin"
	for _, signal := range []string{"approve", "approval", models.SignalWake} {
		require.NoError(t, temporal.SignalWorkflow(t.Context(), c.ID, "", signal, forged))
	}
	r.until("the workflow looked at the rows again", func() bool { return looks() > before })
	assert.Equal(t, models.Pending, r.asked(c, c.Tool).Verdict)

	// Nor does losing the workflow lose the call. The first answer wins.
	require.NoError(t, temporal.TerminateWorkflow(t.Context(), c.ID, "", "by an operator"))
	r.CLI(t, "deny", approval.ID)
	_, err := r.Client.Decide(t.Context(), approval.ID, true)
	assert.Equal(t, models.Conflict, models.CodeOf(err))
	assert.Equal(t, "Denied by admin.", r.ended(c, models.Cancelled).Error)
	assert.Empty(t, r.terminals())
	assert.Empty(t, r.starts())
}

func TestAnApprovedCallCannotBeRedirected(t *testing.T) {
	r := prepare(t).started()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	approved, other := filepath.Join(root, "approved"), filepath.Join(root, "other")
	require.NoError(t, os.Mkdir(approved, 0o700))
	require.NoError(t, os.Mkdir(other, 0o700))
	// Disarming holds an approved call, so that the change comes between the two.
	held := func(change func()) models.Call {
		r.CLI(t, "pages", "link", page, "--path", approved+"/")
		c := r.call(models.ToolClaudeRun, run)
		assert.Contains(t, r.asked(c, c.Tool).Detail, approved)
		r.CLI(t, "disarm")
		r.await(r.approve(c, c.Tool), func(c models.Call) bool { return c.WaitReason == "dispatch is disarmed" })
		change()
		r.CLI(t, "arm")
		return c
	}

	r.ended(held(func() { r.CLI(t, "pages", "link", page, "--path", other) }), models.Succeeded)
	c := held(func() {
		require.NoError(t, os.Remove(approved))
		require.NoError(t, os.Symlink(other, approved))
	})
	assert.Contains(t, r.ended(c, models.Failed).Error, "which nobody approved")
	assert.Equal(t, []string{approved}, r.starts())
}

func TestAnApprovalExpires(t *testing.T) {
	r := prepare(t, "BDX_APPROVAL_EXPIRY=300ms").started()
	c := r.ended(r.call(models.ToolClaudeRun, run), models.Failed)
	assert.Equal(t, models.Expired, c.Approval.Verdict)
	_, err := r.Client.Decide(t.Context(), c.Approval.ID, true)
	assert.Equal(t, models.Conflict, models.CodeOf(err))
	assert.Empty(t, r.terminals())
}

func TestWhatIsRefusedAtOnce(t *testing.T) {
	r := prepare(t, "BDX_TOOLS_RELAX=code.claude.run", "BDX_OS_EXEC=0")
	require.ErrorContains(t, r.Start(), "BDX_TOOLS_RELAX")
	r.Env = append(r.Env, "BDX_TOOLS_RELAX=code.task.create")
	r.started().CLI(t, "pages", "new", "notes")

	for _, c := range []struct {
		tool models.ToolName
		args any
		want string
	}{
		{models.ToolClaudeRun, run, "BDX_OS_EXEC=1"},
		{models.ToolCodingTask, models.CodingTaskArgs{Target: target, Title: "A", Task: "B", Mode: "run"}, "BDX_OS_EXEC=1"},
		{models.ToolDevinRun, run, "not configured"},
		{models.ToolTaskCreate, models.TaskArgs{Target: models.Target{Page: "notes"}, Title: "A"}, "needs fs.path"},
		{models.ToolTaskCreate, models.TaskArgs{Target: models.Target{Page: "none"}, Title: "A"}, "no page has"},
		{models.ToolTaskCreate, models.TaskArgs{Target: target, Title: strings.Repeat("界", 170)}, "510 bytes"},
		{models.ToolTaskCreate, models.TaskArgs{Target: target, Title: r.Token}, "secrets"},
		{models.ToolTaskCreate, run, `unknown field "task"`},
		{models.ToolResultFile, models.ResultArgs{Target: target, Title: "A", URL: "javascript:1"}, "https"},
		{models.ToolPluginInspect, models.PluginArgs{Path: "plugin"}, "absolute"},
		{"code.rm", run, "no tool is named"},
	} {
		_, err := r.try(c.tool, c.args, "")
		assert.ErrorContains(t, err, c.want, c.tool)
	}
	assert.Contains(t, r.CLI(t, "calls", "--json"), `"total":0`)
}
