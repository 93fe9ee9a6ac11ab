package activities

import (
	"context"
	"time"

	"bdx/models"
	"bdx/models/store"
)

// Gate decides whether a queued run may launch now; nil lets it through. It
// runs in the launch claim's transaction, so it must be quick. Whatever can
// change its answer must notify store.TopicAdmission, or be due at Until.
type Gate func(r store.Reader, m *models.Mission) (*Hold, error)

// Hold is a reason for a run to wait.
type Hold struct {
	Attention models.Attention
	Reason    string
	// Until is when to try again regardless; zero means only when woken.
	Until time.Time
}

// PolicyGate holds accepted runs while dispatch is disarmed or their project
// has stopped taking them.
func PolicyGate(r store.Reader, m *models.Mission) (*Hold, error) {
	err := r.CheckPolicy(m.ProjectID, m.Request)
	if models.CodeOf(err) == models.Forbidden {
		return &Hold{Reason: err.Error()}, nil
	}
	return nil, err
}

func (a *Missions) hold(r store.Reader, m *models.Mission) (*Hold, error) {
	for _, gate := range a.Gates {
		if hold, err := gate(r, m); hold != nil || err != nil {
			return hold, err
		}
	}
	return nil, nil
}

// Released returns the held missions whose reason to wait is gone or has
// changed. Their workflows need waking.
func (a *Missions) Released(ctx context.Context) ([]models.Record, error) {
	r := a.Store.Read(ctx)
	ids, err := r.HeldMissions()
	if err != nil {
		return nil, err
	}
	var released []models.Record
	for _, id := range ids {
		m, err := r.Mission(id)
		if err != nil {
			return nil, err
		}
		if m.Run.UnsentSince != nil {
			continue // its workflow is backing off on a timer
		}
		hold, err := a.hold(r, m)
		if err != nil {
			return nil, err
		}
		if hold == nil || hold.Reason != m.WaitReason {
			released = append(released, m.Record)
		}
	}
	return released, nil
}
