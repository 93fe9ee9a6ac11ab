package tools

import (
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/e2e/pgtest"
	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestAMissionCanStartAfterItsCallIsGone(t *testing.T) {
	var before models.Mission
	before.Operation, before.IdempotencyKey = models.OpTask, models.TaskKeyPrefix+models.NewID("tc")
	after := before
	after.AgentID = "devin-1"
	require.NoError(t, storetest.Open(t).Write(t.Context(), func(tx *store.Tx) error { return ObserveTaskMissions(tx, &before, &after) }))
}
