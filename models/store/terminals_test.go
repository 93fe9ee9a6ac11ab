package store_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
)

func TestTerminalsAreBoundedAndFinalOnceEnded(t *testing.T) {
	s := storetest.Open(t)
	write := func(f func(*store.Tx) error) error { return s.Write(t.Context(), f) }
	create := func(id, respawnOf string) error {
		return write(func(tx *store.Tx) error {
			return tx.CreateTerminal(&models.Terminal{ID: id, RespawnOf: respawnOf, Dir: "/srv", State: models.TerminalQueued})
		})
	}
	for n := range models.MaxTerminals {
		require.NoError(t, create(fmt.Sprint("t", n), ""))
	}
	assert.Equal(t, models.Conflict, models.CodeOf(create("again", "t63")))

	require.NoError(t, write(func(tx *store.Tx) error { return tx.KillTerminal("t63", "ada") }))
	require.NoError(t, write(func(tx *store.Tx) error {
		return tx.UpdateTerminal("t63", func(t *models.Terminal) { t.State = models.TerminalStarting })
	}))
	require.NoError(t, create("again", "t63"))

	r := s.Read(t.Context())
	latest, err := r.LatestTerminal("t63")
	require.NoError(t, err)
	assert.Equal(t, "again", latest.ID)
	last, total, err := r.Terminals(models.Window{Offset: models.MaxTerminals, Limit: 5})
	require.NoError(t, err)
	assert.Equal(t, models.MaxTerminals+1, total)
	require.Len(t, last, 1)
	assert.Equal(t, models.TerminalRefused, last[0].State)
	live, err := r.LiveTerminals(s.Machine())
	require.NoError(t, err)
	assert.Len(t, live, models.MaxTerminals)
}
