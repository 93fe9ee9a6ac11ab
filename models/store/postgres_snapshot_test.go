package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/pgtest"
	"bdx/models"
)

func TestASnapshotOfPostgreSQLIsOfOneInstantAndMovesBack(t *testing.T) {
	url, path, ctx := pgtest.Database(t), filepath.Join(t.TempDir(), "bdx.db"), t.Context()
	s, m := openShared(t, url, "there"), tackle("app-1", 1)
	m.Usage.CostUSD, m.Machine = new(0.1), "there"
	require.NoError(t, s.Join(ctx, models.Machine{}, time.Hour))
	require.NoError(t, s.Write(ctx, func(tx *Tx) error {
		return errors.Join(tx.CreateMission(m), tx.db.Exec("INSERT INTO moves VALUES (?)", models.Now()).Error)
	}))

	// This write commits once the snapshot has begun and is waiting for its table.
	late, done := s.writer.Begin(), make(chan error, 1)
	defer late.Rollback()
	require.NoError(t, late.Exec("LOCK TABLE switches; UPDATE switches SET armed = FALSE").Error)
	go func() { done <- SnapshotPostgres(ctx, url, path) }()
	for waiting := int64(0); waiting == 0 && len(done) == 0; {
		require.NoError(t, late.Table("pg_locks").Where("NOT granted AND relation = 'switches'::regclass").Count(&waiting).Error)
	}
	require.NoError(t, errors.Join(late.Commit().Error, <-done))

	back := openShared(t, pgtest.Database(t), "here")
	_, err := back.MoveIn(ctx, path, []string{m.Provider})
	require.NoError(t, err)
	armed, err := back.Read(ctx).Armed()
	assert.True(t, armed, err)
	want, err := s.Read(ctx).Mission(m.ID)
	require.NoError(t, err)
	got, err := back.Read(ctx).Mission(m.ID)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Equal(t, "there", got.Machine)
}

func TestAnUpgradeOfPostgreSQLIsBackedUpFirst(t *testing.T) {
	url, copied := pgtest.Database(t), filepath.Join(t.TempDir(), "bdx.db"+BeforeUpgrade)
	reopen := func() error {
		s, err := OpenPostgres(url, "", copied)
		if err == nil {
			err = s.Close()
		}
		return err
	}
	const newColumn = "SELECT restored_at FROM switches"
	require.NoError(t, errors.Join(reopen(), reopen()))
	require.NoFileExists(t, copied)
	db := openShared(t, url, "").writer
	require.NoError(t, db.Exec(`UPDATE switches SET armed = FALSE; ALTER TABLE switches DROP COLUMN restored_at;
		DELETE FROM migrations WHERE name = '0015_restore.sql'`).Error)

	require.NoError(t, os.Mkdir(copied, 0o700))
	assert.ErrorContains(t, reopen(), "could not be backed up first")
	assert.Error(t, db.Exec(newColumn).Error)

	require.NoError(t, errors.Join(os.Remove(copied), reopen()))
	assert.NoError(t, db.Exec(newColumn).Error)
	old, err := connect(copied, "mode=ro", 1)
	require.NoError(t, err)
	assert.ErrorContains(t, old.Exec(newColumn).Error, "no such column")
	require.NoError(t, disconnect(old))
	armed, err := openAt(t, copied).Read(t.Context()).Armed()
	require.NoError(t, err)
	assert.False(t, armed)
}
