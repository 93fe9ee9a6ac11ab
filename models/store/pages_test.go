package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
)

func TestAPageKeepsItsLast10000Revisions(t *testing.T) {
	s := storetest.Open(t)
	var o models.Outline
	require.NoError(t, s.Write(t.Context(), func(tx *store.Tx) (err error) {
		if _, err = tx.CreatePage("ada", "notes", models.Metadata{}); err == nil { // the first revision
			o, err = tx.UpdateOutline("notes", func(o *models.Outline) error {
				for range 10_000 {
					o.Record("ada", "text", models.Bullet{})
				}
				return nil
			})
		}
		return err
	}))
	oldest, kept, err := s.Read(t.Context()).PageHistory(o.Page, models.Window{Offset: 9999, Limit: 5})
	require.NoError(t, err)
	require.Equal(t, 10_000, kept)
	require.Len(t, oldest, 1)
	require.Equal(t, 2, oldest[0].Version)
}
