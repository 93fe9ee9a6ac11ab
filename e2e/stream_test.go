package e2e

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmaxmax/go-sse"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestStream(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{})

	t.Run("resumes after any event", func(t *testing.T) {
		m := r.finished(t)
		r.followUp(t, m, "more")
		r.finish(t, m, 2, "second answer")
		types := []string{"user", "result", "user", "result", "done"}
		all := r.frames(t, m, "")
		require.Len(t, all, len(types))
		for i, frame := range all {
			assert.Equal(t, types[i], frame.Type)
		}
		for i := range len(all) - 2 {
			assert.Equal(t, all[i+1:], r.frames(t, m, all[i].LastEventID))
		}
	})

	t.Run("carries on over kill -9", func(t *testing.T) {
		m, run := r.running(t)
		ctx, cancel := context.WithTimeout(t.Context(), 2*harness.Patience)
		defer cancel()
		var seen []models.EventType
		for event, err := range r.Client.Events(ctx, m, 0) {
			require.NoError(t, err)
			if seen = append(seen, event.Type); len(seen) == 1 {
				require.NoError(t, r.Restart())
				run.Finish(fakerunner.Result{Summary: "done"})
			}
		}
		assert.Equal(t, []models.EventType{models.EventUser, models.EventResult}, seen)
	})
}

// frames reads the stream of a finished mission.
func (r *rig) frames(t *testing.T, m models.Record, lastEventID string) []sse.Event {
	res := r.HTTP(t, http.MethodGet, dispatchPath(m)+"/stream", "", "Last-Event-ID", lastEventID)
	require.Equal(t, http.StatusOK, res.Status, res.Body)
	var frames []sse.Event
	for frame, err := range sse.Read(strings.NewReader(res.Body), nil) {
		require.NoError(t, err)
		if frame.Data != "" {
			frames = append(frames, frame)
		}
	}
	return frames
}
