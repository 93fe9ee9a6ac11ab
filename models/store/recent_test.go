package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
)

// Writers share commits, and a third of their writes fail after the update.
func TestARecentMissionIsWhatTheDatabaseHolds(t *testing.T) {
	s := openAt(t, filepath.Join(t.TempDir(), "bdx.db"))
	m := tackle("app-1", 0)
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) error { return tx.CreateMission(m) }))
	changes := []func(*models.Mission, int){
		func(m *models.Mission, n int) { m.WaitReason = fmt.Sprint(n) },
		func(m *models.Mission, _ int) { m.WaitReason, m.Repository, m.Run.ClaimedAt = "", nil, nil },
		func(m *models.Mission, n int) { m.Repository = &models.Repository{URL: fmt.Sprint(n)} },
		func(m *models.Mission, _ int) { m.Run.ClaimedAt = new(models.Now()) },
		func(m *models.Mission, n int) { m.Count(models.Usage{InputTokens: new(int64(n))}) },
		func(m *models.Mission, n int) { m.Run.Earlier.USD = float64(n) },
	}
	rng, kept := rand.New(rand.NewPCG(1, 2)), 0
	for range 40 {
		var writers sync.WaitGroup
		for range 5 {
			change, n, fails := changes[rng.IntN(len(changes))], rng.IntN(1000), rng.IntN(3) == 0
			if !fails {
				kept++
			}
			writers.Go(func() {
				err := s.Write(t.Context(), func(tx *Tx) error {
					_, err := tx.UpdateMission(m.ID, func(_ *Tx, m *models.Mission) error {
						m.TurnSeq++
						change(m, n)
						return nil
					})
					if fails {
						return errors.New("a later step failed")
					}
					return err
				})
				assert.Equal(t, fails, err != nil, err)
			})
		}
		writers.Wait()
		remembered, err := s.Read(t.Context()).Mission(m.ID)
		require.NoError(t, err)
		stored, err := Reader{db: s.readers}.Mission(m.ID)
		require.NoError(t, err)
		require.Equal(t, stored, remembered)
		require.Equal(t, kept, stored.TurnSeq)
	}
}
