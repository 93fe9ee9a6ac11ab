package store

import "bdx/models"

// PauseAutopilot halts one that is running, and tells its owner why. Call it
// within UpdateAutopilot.
func (tx *Tx) PauseAutopilot(a *models.Autopilot, reason string) error {
	if a.State != models.AutopilotRunning {
		return nil
	}
	a.State, a.Reason = models.AutopilotPaused, reason
	if err := tx.postNotice(models.Notice{Subject: a.ID, Title: "Paused: autopilot of " + a.ProjectID, Text: reason, Path: a.Path()}); err != nil {
		return err
	}
	resume := models.Button{Label: "Resume", Command: "autopilot resume " + a.ID}
	return tx.RaiseAlert(a.Alert(models.NewID(a.ID), models.NeedsYou, "It has paused: "+reason, resume))
}
