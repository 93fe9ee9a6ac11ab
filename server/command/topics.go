package command

import (
	"context"
	"time"

	"bdx/models"
	"bdx/models/store"
)

const (
	maxTopics = 32
	// changePause spaces a watcher's wake-ups, however fast the rows change.
	changePause = 200 * time.Millisecond
)

// WatchTopics calls emit with true at once and after each change to a topic,
// and with false now and then while nothing happens, until either fails or ctx
// ends. It reveals no rows.
func (s *Service) WatchTopics(ctx context.Context, by models.Caller, names []string, emit func(changed bool) error) error {
	if err := by.Require(models.RoleReader); err != nil {
		return err
	}
	if len(names) == 0 || len(names) > maxTopics {
		return models.Errorf(models.BadRequest, "name from 1 to %d topics", maxTopics)
	}
	topics := make([]store.Topic, len(names))
	for i, name := range names {
		topics[i] = store.Topic(name)
	}
	changes, stop := s.Store.Subscribe(topics...)
	defer stop()
	for changed := true; ; {
		if err := emit(changed); err != nil {
			return err
		}
		time.Sleep(changePause)
		select {
		case <-changes:
			changed = true
		case <-time.After(idleEvery):
			changed = false
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
