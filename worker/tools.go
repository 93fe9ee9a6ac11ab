package worker

import (
	"bdx/activities/tools"
	"bdx/models"
	"bdx/models/store"
	"bdx/workflows"
)

// ServeTools has the worker carry out tool calls, and close the issues that are
// ticked on pages. Call it before Run.
func (w *Worker) ServeTools(calls *tools.Tools) {
	w.AddWorkflow(models.ToolCallWorkflow, workflows.ToolCall)
	w.AddWorkflow(models.CodingTaskWorkflow, workflows.CodingTask)
	w.AddWorkflow(models.CloseTickedWorkflow, workflows.CloseTicked)
	w.AddActivity(workflows.AdmitCallActivity, calls.AdmitCall)
	w.AddActivity(workflows.FinishCallActivity, calls.FinishCall)
	w.AddActivity(workflows.BeginStepActivity, calls.BeginStep)
	w.AddActivity(workflows.EndTaskActivity, calls.EndTask)
	w.AddActivity(workflows.CloseTickedActivity, calls.CloseTicked)
	Place(w, models.ToolCallWorkflow, store.Reader.CallMachine)
	Place(w, models.CodingTaskWorkflow, store.Reader.CallMachine)
	Place(w, models.CloseTickedWorkflow, store.Reader.BulletMachine)

	waitedFor := []store.Topic{store.TopicCalls, store.TopicApprovals, store.TopicPolicy, store.TopicTerminals, store.TopicTaskMissions}
	w.Watch(Chore{Workflow: models.ToolCallWorkflow, Signal: models.SignalWake, Topics: waitedFor, Pending: tools.DueCalls(false)})
	w.Watch(Chore{Workflow: models.CodingTaskWorkflow, Signal: models.SignalWake, Topics: waitedFor, Pending: tools.DueCalls(true)})
	w.Watch(Chore{Workflow: models.CloseTickedWorkflow, Topics: []store.Topic{store.TopicTicked}, Pending: store.Reader.TickedBullets})
}
