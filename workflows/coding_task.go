package workflows

import (
	"go.temporal.io/sdk/workflow"

	"bdx/activities/tools"
)

// The names of the activities of a coding task.
const (
	BeginStepActivity = "BeginStep"
	EndTaskActivity   = "EndTask"
)

// CodingTask files an issue, hands it to an agent and waits, reviews and
// installs the plugin if there is one, and files the result. Each step is an
// ordinary call with its own gate; after one that does not succeed, none begins.
func CodingTask(ctx workflow.Context) error {
	ctx = withToolOptions(ctx)
	taskID := workflow.GetInfo(ctx).WorkflowExecution.ID
	for _, step := range []tools.TaskStep{
		tools.StepIssue, tools.StepAgent, tools.StepInspect, tools.StepInstall, tools.StepResult,
	} {
		var callID string
		err := workflow.ExecuteActivity(ctx, BeginStepActivity, taskID, step).Get(ctx, &callID)
		if err == nil && callID != "" {
			err = runCall(ctx, callID)
		}
		if err != nil {
			return err
		}
	}
	return workflow.ExecuteActivity(ctx, EndTaskActivity, taskID).Get(ctx, nil)
}
