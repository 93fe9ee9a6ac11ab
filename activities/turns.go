package activities

import (
	"cmp"
	"context"

	"bdx/activities/prompt"
	"bdx/models"
	"bdx/models/store"
)

// ending is how a run ended, in text that is already clean.
type ending struct {
	status    models.Status
	attention models.Attention
	summary   string
	err       string
	adrift    bool // its agent may still be working
}

// openRun writes the turn that asks for the latest run, once.
func openRun(tx *store.Tx, m *models.Mission) error {
	if m.Run.Opened {
		return nil
	}
	m.Run.Opened = true
	text := cmp.Or(m.Run.Text, prompt.Asked(m))
	if err := tx.AddTurn(m, models.Turn{Role: models.FromOperator, Text: text}); err != nil {
		return err
	}
	return tx.AddEvents(m, models.Event{Type: models.EventUser, Text: text})
}

// endRun gives the latest run its final status, its agent turn and its result
// event, together.
func endRun(tx *store.Tx, m *models.Mission, e ending) error {
	if err := openRun(tx, m); err != nil {
		return err
	}
	if m.Status == models.Queued {
		if err := tx.CloseApproval(m.Run.Subject()); err != nil {
			return err
		}
	}
	said := cmp.Or(e.err, e.summary)
	switch {
	case said != "":
	case e.status == models.Succeeded:
		said = "Finished, with no summary."
	case m.CancelRequested:
		said = "Cancelled by " + m.Run.CancelledBy + "."
	default:
		said = "Cancelled outside bdx."
	}
	if err := m.End(e.status, e.attention, e.err); err != nil {
		return err
	}
	m.ResultSummary, m.Adrift = cmp.Or(e.summary, m.ResultSummary), e.adrift
	if err := tx.AddTurn(m, models.Turn{Role: models.FromAgent, Text: said, RunID: m.Run.ExternalID, Status: e.status}); err != nil {
		return err
	}
	return tx.AddEvents(m, models.Event{
		Type: models.EventResult, Status: string(e.status), Text: said, DurationMS: m.DurationMS, GitPRURL: m.GitPRURL,
	})
}

// remark adds something that bdx could not do to the conversation and the stream.
func remark(tx *store.Tx, m *models.Mission, text string) error {
	if err := tx.AddTurn(m, models.Turn{Role: models.FromSystem, Text: text}); err != nil {
		return err
	}
	return tx.AddEvents(m, models.Event{Type: models.EventError, Message: text})
}

// fail ends the run that the caller saw, with a message that may need cleaning.
func (a *Missions) fail(ctx context.Context, seen *models.Mission, message string) (*models.Mission, error) {
	return a.update(ctx, seen, cutShort(ending{status: models.Failed, err: a.Clean(message)}))
}

// lose is fail for a run whose agent may still be working.
func (a *Missions) lose(ctx context.Context, seen *models.Mission, message string) (*models.Mission, error) {
	return a.update(ctx, seen, cutShort(ending{status: models.Failed, err: a.Clean(message), adrift: true}))
}

// cutShort returns the change that ends a run without a report from its provider.
func cutShort(e ending) func(*store.Tx, *models.Mission) error {
	return func(tx *store.Tx, m *models.Mission) error {
		if m.Status.Started() {
			m.Run.Clock(nil)
		}
		return endRun(tx, m, e)
	}
}
