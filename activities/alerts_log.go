package activities

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"bdx/models"
	"bdx/models/store"
)

const (
	// logEvery lets the alerts of a busy spell share one write.
	logEvery = 500 * time.Millisecond
	logBatch = 1000
	// alertRetention is how long the store keeps an alert that needs nothing more.
	alertRetention = 30 * 24 * time.Hour
)

// KeepLog appends every alert to the JSONL file at path until ctx ends, and
// prunes the old ones from the store. A crash may repeat a line, but loses none.
func (a *Alerts) KeepLog(ctx context.Context, path string) {
	raised, stop := a.Store.Subscribe(store.TopicAlerts)
	defer stop()
	report := func(err error) {
		if err != nil && ctx.Err() == nil {
			a.Log.Warn("the alert log is behind, and will be tried again", "error", err)
		}
	}
	for prune := time.Tick(time.Hour); ; time.Sleep(logEvery) {
		report(a.appendToLog(ctx, path))
		select {
		case <-ctx.Done():
			return
		case <-raised:
		case <-prune:
			report(a.Store.Write(ctx, func(tx *store.Tx) error { return tx.PruneAlerts(models.Now().Add(-alertRetention)) }))
		}
	}
}

func (a *Alerts) appendToLog(ctx context.Context, path string) error {
	for r := a.Store.Read(ctx); ; {
		alerts, err := r.UnloggedAlerts(logBatch)
		if len(alerts) == 0 {
			return err
		}
		var lines bytes.Buffer
		var ids []string
		for _, alert := range alerts {
			e, err := a.envelope(r, alert)
			if err := errors.Join(err, json.NewEncoder(&lines).Encode(e)); err != nil {
				return err
			}
			ids = append(ids, alert.ID)
		}
		file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		_, err = lines.WriteTo(file)
		if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
			return err
		}
		err = a.Store.Write(ctx, func(tx *store.Tx) error { return tx.MarkAlertsLogged(ids) })
		if err != nil || len(alerts) < logBatch {
			return err
		}
	}
}
