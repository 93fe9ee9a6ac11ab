package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

// TestRecordHistories adds to the histories that package workflows replays.
// After changing a workflow, run it with BDX_TEST_RECORD set to a new prefix
// for the files' names.
func TestRecordHistories(t *testing.T) {
	prefix := harness.RecordingPrefix(t)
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
		harness.RecordHistory(t, "../workflows/testdata", prefix+"_"+name, r.history(t, m))
	}
}

func errOf[T any](_ T, err error) error { return err }

// history returns the events of a mission's latest workflow, once it has ended.
func (r *rig) history(t *testing.T, m models.Record) *history.History {
	r.awaitWorkflow(t, m)
	return harness.History(t, r.temporal(t), m.ID)
}
