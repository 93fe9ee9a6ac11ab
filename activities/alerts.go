package activities

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"log/slog"

	"bdx/activities/notify"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
)

// Alerts raises the alerts of missions, and holds the activities that deliver
// alerts of every kind.
type Alerts struct {
	Store  *store.Store
	Config *config.Config
	Vault  *config.Vault
	Origin string // where links lead
	Log    *slog.Logger
	// Quiet, if set, reports whether something else tells of a mission's success
	// or failure. It runs in the transaction that ends the run.
	Quiet func(store.Reader, *models.Mission) (bool, error)
}

// Observe is the store.Observer that raises an alert when a run ends, and the
// first time that it stalls or waits for a limit. Approvals raise their own.
func (a *Alerts) Observe(tx *store.Tx, before, m *models.Mission) error {
	if m.Ended(before) {
		return a.ended(tx, m)
	}
	if m.Attention == before.Attention {
		return nil
	}
	switch m.Attention {
	case models.AttentionStalled, models.AttentionUsageLimit, models.AttentionBudget:
		cancel := models.Button{Label: "Cancel", Command: "cancel " + m.ID}
		alert := m.Alert(m.Run.Subject()+"/"+string(m.Attention), models.NeedsYou, m.WaitReason, cancel)
		alert.Attention = m.Attention
		if m.Attention == models.AttentionBudget {
			alert.Key = m.WaitReason // one alert for each limit, however many runs meet it
		}
		return tx.RaiseAlert(alert)
	}
	return nil
}

func (a *Alerts) ended(tx *store.Tx, m *models.Mission) error {
	alert := m.Alert(m.Run.Subject(), models.RunComplete, m.ResultSummary)
	if m.RunNumber > 1 {
		// The mission may still hold an earlier run's summary; the last turn is this run's.
		last, err := tx.Turn(m.ID, m.TurnSeq)
		if err != nil {
			return err
		}
		// A withdrawn follow-up puts back an outcome that has been told already.
		// What is news is that the follow-up went nowhere.
		if alert.Text = last.Text; last.Role == models.FromSystem {
			alert.Kind = models.NeedsYou
			return tx.RaiseAlert(alert)
		}
	}
	switch {
	case m.Status == models.Cancelled:
		return nil
	case m.Attention != "":
		alert.Kind, alert.Attention = models.NeedsYou, m.Attention
		return tx.RaiseAlert(alert)
	case m.Status == models.Failed:
		alert.Kind, alert.Text = models.TaskFailed, m.ErrorMessage
		if m.Operation != models.OpTask { // which only a new call can repeat
			alert.Buttons = []models.Button{{Label: "Retry", Command: "retry " + m.ID}}
		}
	}
	if a.Quiet != nil {
		if quiet, err := a.Quiet(tx.Reader, m); quiet || err != nil {
			return err
		}
	}
	return tx.RaiseAlert(alert)
}

// palette colours the projects that have chosen no colour.
var palette = []config.Color{0x2f81f7, 0x1a7f37, 0x8250df, 0xbc4c00, 0x1b7c83, 0xbf3989, 0x9a6700, 0x57606a}

// envelope adds to an alert what its readers cannot look up.
func (a *Alerts) envelope(r store.Reader, alert models.Alert) (notify.Envelope, error) {
	alert.Title, alert.Text = a.clean(alert.Title), a.clean(alert.Text)
	e := notify.Envelope{Version: 1, Alert: alert, Link: a.Origin + cmp.Or(alert.Path, "/")}
	id := alert.ProjectID
	if id == "" {
		return e, nil
	}
	project, err := r.Project(id)
	if err != nil && models.CodeOf(err) != models.NotFound {
		return e, fmt.Errorf("alert %s: %w", alert.ID, err)
	}
	e.ProjectName = cmp.Or(project.Name, id)
	e.ProjectColor = cmp.Or(a.Config.Projects[id].Color, palette[crc32.ChecksumIEEE([]byte(id))%uint32(len(palette))])
	return e, nil
}

// clean runs as late as it can, so that it knows the secrets saved since.
func (a *Alerts) clean(text string) string { return a.Config.Scrubber.Clean(text, models.MaxResult) }
