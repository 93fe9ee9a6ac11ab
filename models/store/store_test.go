package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/pgtest"
	"bdx/models"
)

func openAt(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func openShared(t *testing.T, url, machine string) *Store {
	t.Helper()
	s, err := OpenPostgres(url, machine, filepath.Join(t.TempDir(), BeforeUpgrade))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func openChosen(t *testing.T) *Store {
	t.Helper()
	if pgtest.Chosen() {
		return openShared(t, pgtest.Database(t), "")
	}
	return openAt(t, filepath.Join(t.TempDir(), "bdx.db"))
}

func tackle(issueID string, n int) *models.Mission {
	req := models.Request{Operation: models.OpTackle, IssueID: issueID, IdempotencyKey: fmt.Sprint("key-", issueID, n)}
	return models.NewMission(models.Operator, "app", "webhook", req)
}

func TestOpensDurableAndPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#% name.db")
	s := openAt(t, path)
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2"} {
		var got string
		require.NoError(t, s.writer.Raw("PRAGMA "+pragma).Scan(&got).Error)
		assert.Equal(t, want, got, pragma)
	}
	info, err := os.Stat(path + "-wal")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}

func TestRefusesNewerDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bdx.db")
	require.NoError(t, openAt(t, path).writer.Exec("INSERT INTO migrations VALUES ('9999_future.sql', ?)", models.Now()).Error)
	_, err := Open(path)
	assert.ErrorContains(t, err, "a newer bdx wrote it")
}

func TestFailedWriteLeavesItsBatchAlone(t *testing.T) {
	s := openChosen(t)
	var wg sync.WaitGroup
	for i := range 90 {
		wg.Go(func() {
			err := s.Write(t.Context(), func(tx *Tx) error {
				err := tx.CreateMission(tackle(fmt.Sprint("app-", i), 0))
				switch i % 3 {
				case 1:
					return errors.New("changed my mind")
				case 2:
					panic("a fault")
				}
				return err
			})
			assert.Equal(t, i%3 == 0, err == nil, err)
		})
	}
	wg.Wait()
	n, err := s.Read(t.Context()).CountMissions(MissionFilter{})
	require.NoError(t, err)
	assert.Equal(t, 30, n)
}

func TestOneLiveMissionPerIssue(t *testing.T) {
	s := openChosen(t)
	create := func(m *models.Mission) error {
		return s.Write(t.Context(), func(tx *Tx) error { return tx.CreateMission(m) })
	}
	first, second := tackle("app-1", 1), tackle("app-1", 2)
	require.NoError(t, create(first))
	assert.ErrorContains(t, create(second), first.ID)
	assert.Error(t, s.Write(t.Context(), func(tx *Tx) error { return tx.db.Create(second).Error }), "the index holds without the check")

	_, err := s.UpdateMission(t.Context(), first.ID, func(_ *Tx, m *models.Mission) error {
		m.AgentID = "agent"
		return m.End(models.Cancelled, "", "")
	})
	require.NoError(t, err)
	require.NoError(t, create(second))
	_, err = s.UpdateMission(t.Context(), first.ID, func(_ *Tx, m *models.Mission) error { return m.FollowUp(models.Operator, "more", "") })
	assert.ErrorContains(t, err, second.ID, "a follow-up needs the issue too")
}

func TestFeedFiresOnlyAfterACommittedChange(t *testing.T) {
	s := openChosen(t)
	m := tackle("app-1", 1)
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) error { return tx.CreateMission(m) }))
	changed, stop := s.Subscribe(MissionTopic(m.ID))
	defer stop()

	_, err := s.UpdateMission(t.Context(), m.ID, func(*Tx, *models.Mission) error { return nil })
	require.NoError(t, err)
	require.Error(t, s.Write(t.Context(), func(tx *Tx) error {
		tx.Notify(MissionTopic(m.ID))
		return errors.New("no")
	}))
	assert.Empty(t, changed)

	_, err = s.UpdateMission(t.Context(), m.ID, func(tx *Tx, m *models.Mission) error {
		return tx.AddEvents(m, models.Event{Type: models.EventUser, Text: "a"}, models.Event{Type: models.EventAssistant, Text: "b"})
	})
	require.NoError(t, err)
	assert.Len(t, changed, 1)
	events, err := s.Read(t.Context()).Events(m.ID, 1, 10)
	require.NoError(t, err)
	assert.Equal(t, []models.Event{{Seq: 2, Type: models.EventAssistant, Text: "b"}}, events)
}
