package workflows_test

import (
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"bdx/models"
	"bdx/workflows"
)

// A failure here means that an upgrade would strand missions in flight.
// TestRecordHistories, under e2e, makes the files.
func TestRecordedHistoriesReplay(t *testing.T) {
	files, err := filepath.Glob("testdata/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, files)

	// No activity runs in a replay, and no setting may matter to one.
	mission := workflows.Mission{Heartbeat: 7 * time.Second}
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(mission.Run, workflow.RegisterOptions{Name: models.MissionWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.DeliverAlerts, workflow.RegisterOptions{Name: models.DeliverAlertsWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.TestChannel, workflow.RegisterOptions{Name: models.TestChannelWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.Digest, workflow.RegisterOptions{Name: models.DigestWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.PullRequest, workflow.RegisterOptions{Name: models.PullRequestWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.PluginCommand, workflow.RegisterOptions{Name: models.PluginCommandWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.ToolCall, workflow.RegisterOptions{Name: models.ToolCallWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.CodingTask, workflow.RegisterOptions{Name: models.CodingTaskWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.CloseTicked, workflow.RegisterOptions{Name: models.CloseTickedWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.ReleaseIssue, workflow.RegisterOptions{Name: models.ReleaseIssueWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.Autopilot, workflow.RegisterOptions{Name: models.AutopilotWorkflow})
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			require.NoError(t, replayer.ReplayWorkflowHistoryFromJSONFile(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), file))
		})
	}
}
