package worker

import (
	"bdx/activities/autopilot"
	"bdx/models"
	"bdx/models/store"
	"bdx/workflows"
)

// ServeAutopilots has the worker run autopilots. Call it before Run.
func (w *Worker) ServeAutopilots(pilots *autopilot.Autopilots) {
	w.AddWorkflow(models.AutopilotWorkflow, workflows.Autopilot)
	w.AddActivity(workflows.WorkBacklogActivity, pilots.Work)
	w.AddActivity(workflows.StopAutopilotActivity, pilots.RecordStop)
	w.AddActivity(workflows.ConcludeAutopilotActivity, pilots.Conclude)
	w.Watch(Chore{Workflow: models.AutopilotWorkflow, Topics: []store.Topic{store.TopicAutopilots}, Pending: store.Reader.LiveAutopilots})
	Place(w, models.AutopilotWorkflow, func(r store.Reader, id string) (string, error) {
		a, err := r.Autopilot(id)
		if err != nil {
			return "", err
		}
		return r.ProjectMachine(a.ProjectID)
	})
}
