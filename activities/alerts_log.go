package activities

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"bdx/models/store"
)

const (
	// logEvery lets the alerts of a busy spell share one write.
	logEvery = 500 * time.Millisecond
	logBatch = 1000
	// maxLog is the size at which the file is set aside as NAME.1, in place of the last.
	maxLog = 32 << 20
)

// KeepLog appends every alert to the JSONL file at path until ctx ends.
// A crash may repeat a line, but loses none.
func (a *Alerts) KeepLog(ctx context.Context, path string) {
	raised, stop := a.Store.Subscribe(store.TopicAlerts)
	defer stop()
	report := func(err error) {
		if err != nil && ctx.Err() == nil {
			a.Log.Warn("the alert log is behind, and will be tried again", "error", err)
		}
	}
	for retry := time.Tick(time.Minute); ; time.Sleep(logEvery) {
		report(a.appendToLog(ctx, path))
		select {
		case <-ctx.Done():
			return
		case <-raised:
		case <-retry:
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
		if info, err := os.Stat(path); err == nil && info.Size() >= maxLog {
			if err := os.Rename(path, path+".1"); err != nil {
				return err
			}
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
