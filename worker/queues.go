package worker

import (
	"go.temporal.io/sdk/activity"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"bdx/activities"
	"bdx/models"
)

// queues holds a Temporal worker for each task queue that this process serves.
type queues []sdk.Worker

// AddWorkflow registers a workflow. Call it before Run.
func (q queues) AddWorkflow(name string, fn any) {
	for _, w := range q {
		w.RegisterWorkflowWithOptions(fn, workflow.RegisterOptions{Name: name})
	}
}

// AddActivity registers an activity. Call it before Run.
func (q queues) AddActivity(name string, fn any) {
	for _, w := range q {
		w.RegisterActivityWithOptions(fn, activity.RegisterOptions{Name: name})
	}
}

// queueNames returns the common task queue and, in a cluster, this machine's
// and those of its hosted providers.
func queueNames(missions *activities.Missions) []string {
	me := models.Machine{Name: missions.Store.Machine(), Providers: missions.Providers.Infos()}
	if me.Name == "" {
		return []string{models.TaskQueue}
	}
	names := []string{models.TaskQueue, models.MachineQueue(me.Name)}
	for _, id := range me.Hosted() {
		names = append(names, models.ProviderQueue(id))
	}
	return names
}
