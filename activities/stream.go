package activities

import (
	"context"
	"errors"
	"regexp"

	"bdx/activities/providers"
	"bdx/models"
	"bdx/models/store"
)

// maxEventText bounds one event's text, in characters.
const maxEventText = 64_000

var (
	toolName      = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`)
	errSuperseded = errors.New("another follower has taken over the run")
)

// stream stores live events until the provider has news, and reports whether
// the stream held that long. A broken stream is no error, as polling goes on.
func (f *follower) stream(ctx context.Context) (held bool, err error) {
	if f.streamer == nil {
		return false, nil
	}
	var storeErr error
	err = f.streamer.Stream(ctx, handleOf(f.m), f.m.Run.Cursor, func(events []models.Event, cursor string) error {
		storeErr = f.storeEvents(context.WithoutCancel(ctx), events, cursor)
		return storeErr
	})
	switch {
	case storeErr != nil:
		return false, storeErr
	case errors.Is(err, providers.ErrUnsupported):
		f.streamer = nil
	case errors.Is(ctx.Err(), context.Canceled):
		return false, ctx.Err()
	case err != nil && ctx.Err() == nil:
		f.Log.Debug("live events broke off", "mission", f.m.ID, "error", err)
	}
	_, polled := f.streamer.(providers.Poller)
	return err == nil && !polled, nil
}

// storeEvents commits a batch with its cursor, so that after a crash no event
// is lost or repeated.
func (f *follower) storeEvents(ctx context.Context, events []models.Event, cursor string) error {
	var kept []models.Event
	for _, event := range events {
		if event, ok := f.cleanEvent(event); ok {
			kept = append(kept, event)
		}
	}
	from, stored := f.m.Run.Cursor, false
	err := f.write(ctx, func(tx *store.Tx, m *models.Mission) error {
		if stored = m.Run.Cursor == from; !stored {
			return nil
		}
		m.Run.Cursor = cursor
		if m.Status == models.Launched {
			if err := m.Move(models.Running); err != nil {
				return err
			}
		}
		return tx.AddEvents(m, kept...)
	})
	if err == nil && !stored {
		return errSuperseded
	}
	return err
}

// cleanEvent keeps only what the event union allows of a provider's event.
// Results and the user's words are bdx's to write.
func (a *Missions) cleanEvent(e models.Event) (models.Event, bool) {
	switch e.Type {
	case models.EventAssistant, models.EventThinking:
		return models.Event{Type: e.Type, Text: a.Scrubber.Clean(e.Text, maxEventText)}, e.Text != ""
	case models.EventError:
		return models.Event{Type: e.Type, Message: a.Clean(e.Message)}, true
	case models.EventToolCall:
		call := models.Event{Type: e.Type, CallID: a.Scrubber.Clean(e.CallID, 128), Name: a.Scrubber.Redact(e.Name), Status: models.ToolCompleted}
		if !toolName.MatchString(call.Name) {
			call.Name = "tool"
		}
		if e.Status == models.ToolRunning {
			call.Status = e.Status
		}
		return call, true
	}
	return models.Event{}, false
}
