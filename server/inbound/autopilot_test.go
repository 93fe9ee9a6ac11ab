package inbound_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bdx/config"
	"bdx/e2e/fakechat"
	"bdx/models"
	"bdx/models/store/storetest"
)

func TestAutopilotFromChat(t *testing.T) {
	eachTransport(t, func(t *testing.T, r *rig, app fakechat.App) {
		r.Commands.Config = &config.Config{Projects: map[string]config.Project{"shop": {Verify: "true"}}}
		r.Commands.Providers[0].Local = true
		storetest.Seed(t, r.Commands.Store, models.Project{ID: "shop", Dir: t.TempDir(), Ledger: models.LedgerState{Source: models.SourceBd}})
		for _, step := range [][2]string{
			{"autopilot start SHOP-1", "epic shop-1, is running"},
			{"autopilot start", "already has an autopilot"},
			{"autopilot pause", "is paused"},
			{"autopilot status shop", "is paused"},
			{"autopilot land", "can pause, resume, stop"},
			{"autopilot resume", "is running"},
			{"autopilot stop", "is stopping"},
		} {
			assert.Contains(t, say(t, app, "U1", step[0]), step[1])
		}
	})
}
