package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnUpgradeIsBackedUpFirst(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bdx.db")
	reopen := func() error {
		s, err := Open(path)
		if err == nil {
			err = s.Close()
		}
		return err
	}
	hasColumn := func(path string) bool {
		db, err := connect(path, "mode=ro", 1)
		require.NoError(t, err)
		defer disconnect(db) //nolint:errcheck // it only read
		require.True(t, db.Migrator().HasTable("switches"))
		return db.Exec("SELECT restored_at FROM switches").Error == nil
	}
	require.NoError(t, errors.Join(reopen(), reopen()))
	require.NoFileExists(t, path+BeforeUpgrade)
	db, err := connect(path, "mode=rw", 1)
	require.NoError(t, err)
	undo := "ALTER TABLE switches DROP COLUMN restored_at; DELETE FROM migrations WHERE name = '0015_restore.sql'"
	require.NoError(t, errors.Join(db.Exec(undo).Error, disconnect(db)))

	require.NoError(t, os.Mkdir(path+BeforeUpgrade, 0o700))
	assert.ErrorContains(t, reopen(), "could not be backed up first")
	assert.False(t, hasColumn(path))

	require.NoError(t, errors.Join(os.Remove(path+BeforeUpgrade), reopen()))
	assert.True(t, hasColumn(path))
	assert.False(t, hasColumn(path+BeforeUpgrade))
}
