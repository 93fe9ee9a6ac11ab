package activities

import (
	"context"
	"log/slog"

	"bdx/models"
	"bdx/models/store"
)

// LogRuns returns the observer that logs each launch and ending, once it is committed.
func LogRuns(log *slog.Logger) store.Observer {
	return func(tx *store.Tx, before, m *models.Mission) error {
		level, message, outcome := slog.LevelInfo, "", []any(nil)
		switch {
		case m.Launched(before):
			message = "run launched"
		case m.Ended(before):
			message, outcome = "run ended", []any{"status", m.Status}
			if m.Status == models.Failed {
				level, outcome = slog.LevelWarn, append(outcome, "error", m.ErrorMessage)
			}
		default:
			return nil
		}
		about := []any{"mission", m.ID, "run", m.RunNumber, "project", m.ProjectID, "issue", m.IssueID, "provider", m.Provider}
		tx.AfterCommit(func() { log.Log(context.Background(), level, message, append(about, outcome...)...) })
		return nil
	}
}
