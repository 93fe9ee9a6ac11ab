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
	// Ask is an approval to store, which the run then waits for.
	Ask *models.Approval
	// End, if set, ends the run with this status and Reason, as waiting is no use.
	End models.Status
}

// apply records the hold, and returns when to try again.
func (h *Hold) apply(tx *store.Tx, m *models.Mission) (retryIn time.Duration, err error) {
	switch {
	case h.End == models.Failed:
		return 0, endRun(tx, m, ending{status: h.End, err: h.Reason})
	case h.End != "":
		return 0, endRun(tx, m, ending{status: h.End, summary: h.Reason})
	case h.Ask != nil:
		err = tx.AskApproval(h.Ask)
	}
	m.Attention, m.WaitReason, m.Run.UnsentSince = h.Attention, h.Reason, nil
	if !h.Until.IsZero() {
		retryIn = max(time.Until(h.Until), time.Millisecond)
	}
	return retryIn, err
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

// UsageLimitGate holds a provider's runs until its usage limit has lifted.
func UsageLimitGate(r store.Reader, m *models.Mission) (*Hold, error) {
	until, err := r.PausedUntil(m.Provider)
	if err != nil || time.Now().After(until) {
		return nil, err
	}
	return usageLimitHold(m.Provider, until), nil
}

func usageLimitHold(provider string, until time.Time) *Hold {
	reason := provider + " has reached its usage limit; bdx tries again at " + until.Local().Format("Jan 2 15:04 MST")
	return &Hold{Attention: models.AttentionUsageLimit, Reason: reason, Until: until}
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
		if m.Run.UnsentSince != nil || !a.Serves(m.Record) {
			continue // its workflow is backing off on a timer, or its gates are another machine's
		}
		hold, err := a.hold(r, m)
		if err != nil {
			return nil, err
		}
		if hold == nil || hold.Ask != nil || hold.Reason != m.WaitReason {
			released = append(released, m.Record)
		}
	}
	return released, nil
}
