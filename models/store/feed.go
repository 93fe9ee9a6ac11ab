package store

import "sync"

// Topic names a set of rows that readers can watch.
type Topic string

const (
	// TopicMissions fires when any mission's public record changes.
	TopicMissions Topic = "missions"
	// TopicAdmission fires when a waiting mission may have become free to launch.
	TopicAdmission Topic = "admission"
	// TopicPolicy fires when arming or a project's policy changes.
	TopicPolicy Topic = "policy"
)

// MissionTopic fires when the mission, its turns or its events change.
func MissionTopic(id string) Topic { return Topic("mission:" + id) }

// Subscribe returns a channel that receives after a commit touches any of
// topics. Wake-ups coalesce and carry nothing: subscribe first, then read the
// rows, and read them again on each wake-up. Call stop when done.
func (s *Store) Subscribe(topics ...Topic) (changed <-chan struct{}, stop func()) {
	ch := make(chan struct{}, 1)
	s.feed.add(ch, topics)
	return ch, func() { s.feed.remove(ch, topics) }
}

type feed struct {
	mu          sync.Mutex
	subscribers map[Topic]map[chan struct{}]struct{}
}

func (f *feed) add(ch chan struct{}, topics []Topic) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.subscribers == nil {
		f.subscribers = map[Topic]map[chan struct{}]struct{}{}
	}
	for _, topic := range topics {
		if f.subscribers[topic] == nil {
			f.subscribers[topic] = map[chan struct{}]struct{}{}
		}
		f.subscribers[topic][ch] = struct{}{}
	}
}

func (f *feed) remove(ch chan struct{}, topics []Topic) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, topic := range topics {
		delete(f.subscribers[topic], ch)
		if len(f.subscribers[topic]) == 0 {
			delete(f.subscribers, topic)
		}
	}
}

func (f *feed) publish(topics []Topic) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, topic := range topics {
		f.wake(topic)
	}
}

func (f *feed) publishAll() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for topic := range f.subscribers {
		f.wake(topic)
	}
}

func (f *feed) wake(topic Topic) {
	for ch := range f.subscribers[topic] {
		select {
		case ch <- struct{}{}:
		default:
		}
	}
}
