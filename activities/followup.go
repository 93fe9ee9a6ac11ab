package activities

import (
	"context"

	"bdx/models"
	"bdx/models/store"
)

// RecordFollowUp writes the row for a follow-up that an operator sent straight
// to Temporal. A signal has no way to answer, so a refusal becomes a turn.
func (a *Missions) RecordFollowUp(ctx context.Context, id, text, key string) error {
	_, refusal := a.Commands.FollowUp(ctx, models.Operator, id, text, key)
	if refusal == nil || models.CodeOf(refusal) == models.Unavailable {
		return refusal
	}
	_, err := a.Store.UpdateMission(ctx, id, func(tx *store.Tx, m *models.Mission) error {
		return remark(tx, m, "A follow-up sent through Temporal was refused: "+refusal.Error())
	})
	return Classify(err)
}
