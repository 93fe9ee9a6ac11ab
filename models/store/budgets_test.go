package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/config"
	"bdx/models"
)

// accounts has one mission, whose attempts a test makes up.
type accounts struct {
	*testing.T
	store *Store
	id    string
}

func openAccounts(t *testing.T) accounts {
	s, m := openChosen(t), tackle("app-1", 1)
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) error { return tx.CreateMission(m) }))
	return accounts{t, s, m.ID}
}

func (a accounts) change(change func(*models.Mission) error) {
	_, err := a.store.UpdateMission(a.Context(), a.id, func(_ *Tx, m *models.Mission) error { return change(m) })
	require.NoError(a, err)
}

// attempt works for a minute, and parks at the given time.
func (a accounts) attempt(until time.Time, used models.Usage) {
	a.change(func(m *models.Mission) error {
		m.Run.ClaimedAt = new(until.Add(-time.Minute).UTC())
		m.Run.OpenAccounts(0)
		m.Count(used)
		m.Run.Clock(new(time.Minute.Milliseconds()))
		m.Run.StoppedAt = new(until.UTC())
		return nil
	})
}

func (a accounts) spent(holder string) string {
	allowance, err := a.store.Read(a.Context()).Allowance(&config.Config{}, "app", holder)
	require.NoError(a, err)
	return allowance.Spent.String()
}

func TestAParkedRunBringsNothingIntoTheNextDay(t *testing.T) {
	yesterday, used := models.Midnight(0).Add(-time.Hour), models.Usage{InputTokens: new(int64(100)), CostUSD: new(10.0)}

	resumed := openAccounts(t)
	resumed.attempt(yesterday, used)
	resumed.attempt(time.Now(), models.Usage{OutputTokens: new(int64(5)), CostUSD: new(1.0)})
	resumed.attempt(time.Now(), models.Usage{OutputTokens: new(int64(5)), CostUSD: new(1.0)})
	assert.Equal(t, "$2.00, 10 tokens, 2m0s of agent time", resumed.spent("app"))
	assert.Equal(t, "$12.00, 110 tokens, 3m0s of agent time", resumed.spent(resumed.id))

	cancelled := openAccounts(t)
	cancelled.attempt(yesterday, used)
	cancelled.change(func(m *models.Mission) error { return m.End(models.Cancelled, "", "") })
	assert.Equal(t, "$0.00, 0 tokens, 0s of agent time", cancelled.spent("app"))
}

func TestAnAttemptOfUnknownCostIsNotHiddenByTheNext(t *testing.T) {
	a := openAccounts(t)
	a.attempt(time.Now(), models.Usage{})
	a.attempt(time.Now(), models.Usage{CostUSD: new(1.0)})
	assert.Contains(t, a.spent(a.id), "at least $1.00")
}
