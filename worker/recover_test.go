package worker

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.temporal.io/sdk/client"

	"bdx/models"
)

// orphans is a Temporal that holds some activities as started.
type orphans struct {
	client.Client
	started map[string]bool
}

func (o orphans) CompleteActivityByID(_ context.Context, _, _, _, activityID string, _ any, _ error) error {
	if !o.started[activityID] {
		return errors.New("no such activity")
	}
	delete(o.started, activityID)
	return nil
}

func TestEveryOrphanThatHoldsUpAMissionIsInterrupted(t *testing.T) {
	const run, cancel = models.RunActivityID, models.CancelActivityID
	for name, c := range map[string]struct {
		mission models.Record
		started map[string]bool
		enough  bool
	}{
		"following":               {models.Record{Status: models.Running}, map[string]bool{run: true}, true},
		"cancelling":              {models.Record{Status: models.Running, CancelRequested: true}, map[string]bool{run: true, cancel: true}, true},
		"a cancel yet to be sent": {models.Record{Status: models.Running, CancelRequested: true}, map[string]bool{run: true}, false},
		"cancelled while queued":  {models.Record{Status: models.Cancelled}, map[string]bool{cancel: true}, false},
		"queued again since":      {models.Record{Status: models.Queued}, map[string]bool{cancel: true}, false},
		"about to launch":         {models.Record{Status: models.Queued}, map[string]bool{run: true}, true},
	} {
		r := reconciler{client: orphans{started: c.started}}
		assert.Equal(t, c.enough, r.interrupt(t.Context(), c.mission), name)
		assert.Empty(t, c.started, name)
	}
}
