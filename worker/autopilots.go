package worker

import (
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"bdx/activities/autopilot"
	"bdx/models"
	"bdx/models/store"
	"bdx/workflows"
)

// ServeAutopilots has the worker run autopilots. Call it before Run.
func (w *Worker) ServeAutopilots(pilots *autopilot.Autopilots) {
	w.RegisterWorkflowWithOptions(workflows.Autopilot, workflow.RegisterOptions{Name: models.AutopilotWorkflow})
	w.RegisterActivityWithOptions(pilots.Work, activity.RegisterOptions{Name: workflows.WorkBacklogActivity})
	w.RegisterActivityWithOptions(pilots.RecordStop, activity.RegisterOptions{Name: workflows.StopAutopilotActivity})
	w.RegisterActivityWithOptions(pilots.Conclude, activity.RegisterOptions{Name: workflows.ConcludeAutopilotActivity})
	w.Watch(Chore{Workflow: models.AutopilotWorkflow, Topics: []store.Topic{store.TopicAutopilots}, Pending: store.Reader.LiveAutopilots})
	Place(w, models.AutopilotWorkflow, func(r store.Reader, id string) (string, error) {
		a, err := r.Autopilot(id)
		if err != nil {
			return "", err
		}
		return r.ProjectMachine(a.ProjectID)
	})
}
