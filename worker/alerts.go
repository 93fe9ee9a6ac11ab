package worker

import (
	"bdx/activities"
	"bdx/models"
	"bdx/models/store"
	"bdx/workflows"
)

// ServeAlerts has the worker deliver alerts. Call it before Run.
func (w *Worker) ServeAlerts(alerts *activities.Alerts) {
	w.AddWorkflow(models.DeliverAlertsWorkflow, workflows.DeliverAlerts)
	w.AddWorkflow(models.TestChannelWorkflow, workflows.TestChannel)
	w.AddWorkflow(models.DigestWorkflow, workflows.Digest)
	w.AddActivity(workflows.SendDueActivity, alerts.SendDue)
	w.AddActivity(workflows.DeliverActivity, alerts.Deliver)
	w.AddActivity(workflows.TestChannelActivity, alerts.TestChannel)
	w.AddActivity(workflows.RaiseDigestActivity, alerts.RaiseDigest)
	w.Watch(Chore{
		Workflow: models.DeliverAlertsWorkflow,
		Signal:   models.SignalWake,
		Topics:   []store.Topic{store.TopicDeliveries},
		Pending:  store.Reader.DueChannels,
	})
}
