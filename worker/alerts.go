package worker

import (
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"bdx/activities"
	"bdx/models"
	"bdx/models/store"
	"bdx/workflows"
)

// ServeAlerts has the worker deliver alerts. Call it before Run.
func (w *Worker) ServeAlerts(alerts *activities.Alerts) {
	w.RegisterWorkflowWithOptions(workflows.DeliverAlerts, workflow.RegisterOptions{Name: models.DeliverAlertsWorkflow})
	w.RegisterWorkflowWithOptions(workflows.TestChannel, workflow.RegisterOptions{Name: models.TestChannelWorkflow})
	w.RegisterWorkflowWithOptions(workflows.Digest, workflow.RegisterOptions{Name: models.DigestWorkflow})
	w.RegisterActivityWithOptions(alerts.SendDue, activity.RegisterOptions{Name: workflows.SendDueActivity})
	w.RegisterActivityWithOptions(alerts.Deliver, activity.RegisterOptions{Name: workflows.DeliverActivity})
	w.RegisterActivityWithOptions(alerts.TestChannel, activity.RegisterOptions{Name: workflows.TestChannelActivity})
	w.RegisterActivityWithOptions(alerts.RaiseDigest, activity.RegisterOptions{Name: workflows.RaiseDigestActivity})
	w.Watch(Chore{
		Workflow: models.DeliverAlertsWorkflow,
		Signal:   models.SignalWake,
		Topics:   []store.Topic{store.TopicDeliveries},
		Pending:  store.Reader.DueChannels,
	})
}
