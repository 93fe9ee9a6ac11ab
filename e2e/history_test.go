package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"

	"bdx/e2e/fakerunner"
	"bdx/models"
)

// TestRecordHistories adds to the histories that package workflows replays.
// After changing a workflow, run it with BDX_TEST_RECORD set to a new prefix
// for the files' names.
func TestRecordHistories(t *testing.T) {
	prefix := os.Getenv("BDX_TEST_RECORD")
	if prefix == "" {
		t.Skip("set BDX_TEST_RECORD to record")
	}
	r := newRig(t, fakerunner.Options{})
	temporal := r.temporal(t)
	cancelled := func(cancel func(m models.Record) error) models.Record {
		m, _ := r.running(t)
		require.NoError(t, cancel(m))
		return r.Await(t, m, models.Cancelled)
	}
	followedUp := func(send func(m models.Record) error) models.Record {
		m := r.finished(t)
		r.awaitWorkflow(t, m)
		require.NoError(t, send(m))
		return r.finish(t, m, 2, "second answer")
	}
	ctx := t.Context()

	missions := map[string]models.Record{
		"plain":         r.finished(t),
		"cancel":        cancelled(func(m models.Record) error { return errOf(r.Client.Cancel(ctx, m)) }),
		"cancel_signal": cancelled(func(m models.Record) error { return temporal.SignalWorkflow(ctx, m.ID, "", models.SignalCancel, nil) }),
		"cancel_native": cancelled(func(m models.Record) error { return temporal.CancelWorkflow(ctx, m.ID, "") }),
		"follow_up":     followedUp(func(m models.Record) error { return errOf(r.Client.FollowUp(ctx, m, "more", "")) }),
		"follow_up_signal": followedUp(func(m models.Record) error {
			return errOf(temporal.SignalWithStartWorkflow(ctx, m.ID, models.SignalFollowUp, models.Signal{Text: "more"},
				client.StartWorkflowOptions{TaskQueue: models.TaskQueue}, models.MissionWorkflow))
		}),
	}
	r.runner.Down()
	waiting := r.AwaitRecord(t, r.tackle(t), func(m models.Record) bool { return m.WaitReason != "" })
	require.NoError(t, r.runner.Up())
	missions["outage"] = r.finish(t, waiting, 1, "done")

	for name, m := range missions {
		path := filepath.Join("..", "workflows", "testdata", prefix+"_"+name+".json")
		require.NoFileExists(t, path, "old histories must stay; choose another prefix")
		text, err := temporalproto.CustomJSONMarshalOptions{Indent: "  "}.Marshal(r.history(t, m))
		require.NoError(t, err)
		text = stickyQueue.ReplaceAll(identity.ReplaceAll(text, []byte(`$1: ""`)), []byte(`"name": "sticky"`))
		require.NoError(t, os.WriteFile(path, append(text, '\n'), 0o644))
	}
}

// The parts of a history that name the machine.
var (
	identity    = regexp.MustCompile(`("\w*[iI]dentity"):\s*"[^"]*"`)
	stickyQueue = regexp.MustCompile(`"name":\s*"[^"]*:[0-9a-f-]{36}"`)
)

func errOf[T any](_ T, err error) error { return err }

// history returns the events of a mission's latest workflow, once it has ended.
func (r *rig) history(t *testing.T, m models.Record) *history.History {
	r.awaitWorkflow(t, m)
	all := &history.History{}
	for events := r.temporal(t).GetWorkflowHistory(t.Context(), m.ID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		require.NoError(t, err)
		all.Events = append(all.Events, event)
	}
	return all
}
