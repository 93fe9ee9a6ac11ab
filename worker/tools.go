package worker

import (
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"bdx/activities/tools"
	"bdx/models"
	"bdx/models/store"
	"bdx/workflows"
)

// ServeTools has the worker carry out tool calls, and close the issues that are
// ticked on pages. Call it before Run.
func (w *Worker) ServeTools(calls *tools.Tools) {
	w.RegisterWorkflowWithOptions(workflows.ToolCall, workflow.RegisterOptions{Name: models.ToolCallWorkflow})
	w.RegisterWorkflowWithOptions(workflows.CodingTask, workflow.RegisterOptions{Name: models.CodingTaskWorkflow})
	w.RegisterWorkflowWithOptions(workflows.CloseTicked, workflow.RegisterOptions{Name: models.CloseTickedWorkflow})
	w.RegisterActivityWithOptions(calls.AdmitCall, activity.RegisterOptions{Name: workflows.AdmitCallActivity})
	w.RegisterActivityWithOptions(calls.FinishCall, activity.RegisterOptions{Name: workflows.FinishCallActivity})
	w.RegisterActivityWithOptions(calls.BeginStep, activity.RegisterOptions{Name: workflows.BeginStepActivity})
	w.RegisterActivityWithOptions(calls.EndTask, activity.RegisterOptions{Name: workflows.EndTaskActivity})
	w.RegisterActivityWithOptions(calls.CloseTicked, activity.RegisterOptions{Name: workflows.CloseTickedActivity})
	Place(w, models.ToolCallWorkflow, store.Reader.CallMachine)
	Place(w, models.CodingTaskWorkflow, store.Reader.CallMachine)
	Place(w, models.CloseTickedWorkflow, store.Reader.BulletMachine)

	waitedFor := []store.Topic{store.TopicCalls, store.TopicApprovals, store.TopicPolicy, store.TopicTerminals, store.TopicTaskMissions}
	w.Watch(Chore{Workflow: models.ToolCallWorkflow, Signal: models.SignalWake, Topics: waitedFor, Pending: tools.DueCalls(false)})
	w.Watch(Chore{Workflow: models.CodingTaskWorkflow, Signal: models.SignalWake, Topics: waitedFor, Pending: tools.DueCalls(true)})
	w.Watch(Chore{Workflow: models.CloseTickedWorkflow, Topics: []store.Topic{store.TopicTicked}, Pending: store.Reader.TickedBullets})
}
