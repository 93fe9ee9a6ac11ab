package store

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"bdx/models"
)

// recentSize is about as many missions as can be changing at once.
const recentSize = 1024

// recent holds the missions that were written last, which spares each step of a
// run, and each of its watchers, two queries. Only the writer fills it, after a
// commit, and a mission leaves it before it is changed; so it is never stale.
// It is nil, and holds nothing, where other processes write too.
type recent struct {
	missions *lru.Cache[string, models.Mission]
}

func newRecent() *recent {
	missions, _ := lru.New[string, models.Mission](recentSize) // it fails only for no size
	return &recent{missions}
}

func (r *recent) get(id string) (*models.Mission, bool) {
	if r == nil {
		return nil, false
	}
	m, ok := r.missions.Get(id)
	return &m, ok
}

func (r *recent) forget(id string) {
	if r != nil {
		r.missions.Remove(id)
	}
}

func (r *recent) remember(committed []models.Mission) {
	if r == nil {
		return
	}
	for _, m := range committed {
		r.missions.Add(m.ID, m)
	}
}
