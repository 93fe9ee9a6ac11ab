package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
)

func TestADismissalLastsUntilTheNextNeed(t *testing.T) {
	s := storetest.Open(t)
	m := models.NewMission(models.Operator, "shop", "webhook", models.Request{Operation: models.OpTackle, IssueID: "shop-1", IdempotencyKey: "a-key-of-ours"})
	require.NoError(t, s.Write(t.Context(), func(tx *store.Tx) error { return tx.CreateMission(m) }))

	move := func(to models.Status) func(*models.Mission) error {
		return func(m *models.Mission) error { return m.Move(to) }
	}
	stall := func(reason string) func(*models.Mission) error {
		return func(m *models.Mission) error { m.Stall(reason); return nil }
	}
	dismiss := func(m *models.Mission) error { m.Dismissed = true; return nil }
	for i, step := range []struct {
		change func(*models.Mission) error
		needs  int
	}{
		{move(models.Launching), 0}, {move(models.Launched), 0},
		{stall("silent"), 1}, {dismiss, 0}, {stall("silent for longer"), 0},
		{stall(""), 0}, {stall("silent again"), 1}, {dismiss, 0},
		{func(m *models.Mission) error { return m.End(models.Failed, "", "it broke") }, 1}, {dismiss, 0},
		{func(m *models.Mission) error { m.IssueNote = "released"; return nil }, 0},
	} {
		now, err := s.UpdateMission(t.Context(), m.ID, func(_ *store.Tx, m *models.Mission) error { return step.change(m) })
		require.NoError(t, err)
		_, total, err := s.Read(t.Context()).NeedyMissions(models.Window{Limit: 1})
		require.NoError(t, err)
		assert.Equal(t, step.needs, total, "step %d", i)
		assert.Equal(t, step.needs == 1, now.NeedsPerson(), "step %d", i)
	}
}
