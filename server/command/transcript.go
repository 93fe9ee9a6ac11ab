package command

import (
	"context"

	"bdx/models"
	"bdx/server/api"
)

// TranscriptPage is the most events that Transcript returns.
const TranscriptPage = 200

// Transcript returns the events after the given number of them or, if that is
// nil, the latest. The latest start at a round number, so that a reader's view
// does not shift with every new event.
func (s *Service) Transcript(ctx context.Context, by models.Caller, missionID string, after *int) (api.Transcript, error) {
	m, err := s.mission(ctx, by, models.RoleReader, missionID)
	if err != nil {
		return api.Transcript{}, err
	}
	const step = TranscriptPage / 2
	t := api.Transcript{Total: int(m.EventSeq)}
	if t.After = (t.Total/step - 1) * step; after != nil {
		t.After = min(*after, t.Total)
	}
	t.After = max(t.After, 0)
	t.Events, err = s.Store.Read(ctx).Events(m.ID, int64(t.After), TranscriptPage)
	return t, err
}
