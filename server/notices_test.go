package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

func TestANoticeIsOnHomeUntilDismissed(t *testing.T) {
	s := newSite(t)
	s.write(func(tx *store.Tx) error {
		return tx.PauseAutopilot(&models.Autopilot{ID: models.NewID("au"), ProjectID: "app", State: models.AutopilotRunning}, "no ledger")
	})
	needs := decode[api.Needs](t, s.call(200, "GET", "/api/needs", ""))
	require.Len(t, needs.Notices, 1)
	dismiss := "/api/notices/" + needs.Notices[0].ID + "/dismiss"
	home := s.as(s.signedIn(s.user("ada", models.RoleAdmin)), 200, "GET", "/", "").Body.String()
	assert.Contains(t, home, "<title>(1) ")
	assert.Contains(t, home, dismiss)
	s.call(200, "POST", dismiss, "")
	assert.Zero(t, decode[api.Needs](t, s.call(200, "GET", "/api/needs", "")).Total)
}
