package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
)

func TestPruneTakesOnlyTheEventsOfExpiredMissions(t *testing.T) {
	s, ctx := storetest.Open(t), t.Context()
	mission := func(status models.Status, pr models.PRState) string {
		m := models.NewMission(models.Owner, "shop", "webhook", models.Request{IdempotencyKey: models.NewID("key")})
		m.Status, m.PRState = status, pr
		require.NoError(t, s.Write(ctx, func(tx *store.Tx) error { return tx.CreateMission(m) }))
		_, err := s.UpdateMission(ctx, m.ID, func(tx *store.Tx, m *models.Mission) error {
			return errors.Join(tx.AddEvents(m, models.Event{}, models.Event{}, models.Event{}), tx.Audit(models.AuditEntry{}))
		})
		require.NoError(t, err)
		return m.ID
	}
	want := map[string]int{
		mission(models.Succeeded, ""):              1,
		mission(models.Succeeded, models.PRMerged): 1,
		mission(models.Succeeded, models.PROpen):   3,
		mission(models.Running, ""):                3,
	}
	check := func(before time.Time, pruned bool, entries int) {
		require.NoError(t, s.Prune(ctx, before, before))
		for id, left := range want {
			events, err := s.Read(ctx).Events(id, 0, 10)
			require.NoError(t, err)
			expired, err := s.Read(ctx).Expired(id, before)
			require.NoError(t, err)
			if !pruned {
				left = 3
			}
			assert.Len(t, events, left)
			assert.Equal(t, left == 1, expired)
		}
		_, total, err := s.Read(ctx).AuditLog(models.Window{Limit: 1})
		require.NoError(t, err)
		assert.Equal(t, entries, total)
	}
	check(models.Now().Add(-time.Hour), false, len(want))
	check(models.Now().Add(time.Hour), true, 0)
}

func TestMarkRestoredEndsLiveCalls(t *testing.T) {
	s, ctx := storetest.Open(t), t.Context()
	call := &models.Call{ID: models.NewID("tc"), Input: []byte("{}"), Status: models.Queued}
	require.NoError(t, s.Write(ctx, func(tx *store.Tx) error { return tx.CreateCall(call) }))
	never, err := s.Read(ctx).RestoredAt()
	require.NoError(t, err)
	assert.Zero(t, never)

	require.NoError(t, s.Write(ctx, (*store.Tx).MarkRestored))
	restored, err := s.Read(ctx).RestoredAt()
	require.NoError(t, err)
	assert.False(t, restored.Before(call.CreatedAt))
	call, err = s.Read(ctx).Call(call.ID)
	require.NoError(t, err)
	assert.Equal(t, models.Failed, call.Status)
}

func TestMarkRestoredLeavesNothingToStartByItself(t *testing.T) {
	s, ctx := storetest.Open(t), t.Context()
	killed := map[models.TerminalState]bool{
		models.TerminalWaiting: true, models.TerminalQueued: true, models.TerminalStarting: true, models.TerminalRunning: false,
	}
	pilot := &models.Autopilot{ID: models.NewID("au"), State: models.AutopilotRunning}
	require.NoError(t, s.Write(ctx, func(tx *store.Tx) (err error) {
		for state := range killed {
			err = errors.Join(err, tx.CreateTerminal(&models.Terminal{ID: string(state), Dir: "/", Argv: []string{"deploy"}, State: state}))
		}
		return errors.Join(err, tx.CreateAutopilot(pilot))
	}))

	require.NoError(t, s.Write(ctx, (*store.Tx).MarkRestored))
	for state, want := range killed {
		terminal, err := s.Read(ctx).Terminal(string(state))
		require.NoError(t, err)
		assert.Equal(t, want, terminal.KilledBy != "", state)
	}
	pilot, err := s.Read(ctx).Autopilot(pilot.ID)
	require.NoError(t, err)
	assert.Equal(t, models.AutopilotPaused, pilot.State)
}
