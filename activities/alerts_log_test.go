package activities

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store"
)

func TestTheAlertLogIsSetAsideAt32MiB(t *testing.T) {
	b, a := newAlerts(t)
	path := filepath.Join(t.TempDir(), "alerts.jsonl")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	appendAt := func(size int64) {
		require.NoError(t, os.Truncate(path, size))
		b.write(func(tx *store.Tx) error {
			return tx.RaiseAlert((&models.Call{ID: models.NewID("tc")}).Alert(models.TaskFailed, "It failed."))
		})
		require.NoError(t, a.appendToLog(t.Context(), path))
	}
	appendAt(32<<20 - 1)
	require.NoFileExists(t, path+".1")
	appendAt(32 << 20)
	require.FileExists(t, path+".1")
	fresh, err := os.ReadFile(path)
	require.NoError(t, err)
	require.True(t, len(fresh) > 0 && fresh[0] == '{')
}
