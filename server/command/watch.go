package command

import (
	"cmp"
	"context"
	"sync"
	"time"

	"bdx/models"
	"bdx/models/store"
)

const (
	eventPage = 500
	// idleEvery is how often a watcher is called while nothing happens.
	idleEvery = 15 * time.Second
)

// Watch gives emit a mission's events that come after seq, as they are stored,
// and returns nil once the mission is over and all are delivered. It calls emit
// with no events at first if there are none, and now and then while it waits.
// Without follow it does not wait, and returns after those stored so far.
func (s *Service) Watch(ctx context.Context, by models.Caller, id string, after int64, follow bool, emit func([]models.Event) error) error {
	if err := cmp.Or(by.Require(models.RoleReader), checkMissionID(id)); err != nil {
		return err
	}
	changed, stop := s.Store.Subscribe(store.MissionTopic(id))
	defer stop()
	for r, idle := s.Store.Read(ctx), time.Tick(idleEvery); ; {
		// The mission is read first: if it is over, its events are all there.
		m, err := r.Mission(id)
		if err != nil {
			return err
		}
		events, err := s.eventsAfter(m, after)
		if err != nil {
			return err
		}
		if err := emit(events); err != nil {
			return err
		}
		if len(events) > 0 {
			after = events[len(events)-1].Seq
		}
		if len(events) == eventPage {
			continue
		}
		if m.Status.Final() || !follow {
			return nil
		}
		select {
		case <-changed:
		case <-idle:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// eventRead is a query for the events that a mission has after one seq, made
// when it had reached another. Those never change.
type eventRead struct {
	missionID    string
	after, until int64
	result       func() ([]models.Event, error)
}

// eventsAfter returns a page of m's events. Its watchers are woken together and
// ask for the same page, so they share the latest read, and must not change it.
func (s *Service) eventsAfter(m *models.Mission, seq int64) ([]models.Event, error) {
	if m.EventSeq <= seq {
		return nil, nil
	}
	read := s.latestRead.Load()
	if read == nil || read.missionID != m.ID || read.after != seq || read.until != m.EventSeq {
		read = &eventRead{m.ID, seq, m.EventSeq, sync.OnceValues(func() ([]models.Event, error) {
			return s.Store.Read(context.Background()).Events(m.ID, seq, eventPage)
		})}
		s.latestRead.Store(read)
	}
	events, err := read.result()
	if err != nil {
		s.latestRead.CompareAndSwap(read, nil)
	}
	return events, err
}
