package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
)

func TestANoticeStaysUntilDealtWithOrDismissed(t *testing.T) {
	s := storetest.Open(t)
	a := &models.Autopilot{ID: models.NewID("au"), ProjectID: "shop", State: models.AutopilotRunning}
	c := models.NewCall("admin", models.Tool{Name: models.ToolCodingTask}, &models.CodingTaskArgs{}, "key")
	var latest []models.Notice
	type change = func(*store.Tx) error
	task := func(stage models.Stage) change {
		return func(tx *store.Tx) error {
			return tx.SaveTask(models.Task{AutopilotID: a.ID, IssueID: "shop-1", Stage: stage})
		}
	}
	pause := func(tx *store.Tx) error {
		_, err := tx.UpdateAutopilot(a.ID, func(a *models.Autopilot) error { return tx.PauseAutopilot(a, "no ledger") })
		return err
	}
	stop := func(tx *store.Tx) error {
		_, err := tx.UpdateAutopilot(a.ID, func(a *models.Autopilot) error { a.Stop("admin"); return nil })
		return err
	}
	fail := func(tx *store.Tx) error {
		_, err := tx.UpdateCall(c.ID, func(c *models.Call) error { c.End(models.Failed, "it broke"); return nil })
		return err
	}
	dismiss := func(tx *store.Tx) error { _, err := tx.DismissNotice(latest[0].ID); return err }
	for i, step := range []struct {
		change  change
		notices int
	}{
		{func(tx *store.Tx) error { return tx.CreateCall(c) }, 0}, {fail, 1}, {dismiss, 0},
		{func(tx *store.Tx) error { return tx.CreateAutopilot(a) }, 0},
		{task(models.StageSetAside), 1}, {task(models.StageWorking), 0},
		{task(models.StageSetAside), 1}, {dismiss, 0}, {task(models.StageSetAside), 0},
		{task(models.StageWorking), 0}, {pause, 1}, {stop, 0}, {task(models.StageSetAside), 0},
	} {
		require.NoError(t, s.Write(t.Context(), step.change), "step %d", i)
		notices, total, err := s.Read(t.Context()).Notices(1)
		require.NoError(t, err)
		require.Equal(t, step.notices, total, "step %d", i)
		latest = notices
	}
}
