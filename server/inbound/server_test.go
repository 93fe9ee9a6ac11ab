package inbound_test

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakechat"
)

func TestListenerIsOpenOnlyWhileASecretIsSet(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	open := func() bool {
		conn, err := net.Dial("tcp", r.Config.Listen)
		return err == nil && conn.Close() == nil
	}
	r.run(t, fakechat.NewSlackApp(""))
	r.await(t, "Slack Socket Mode", "on")
	assert.False(t, open(), "Socket Mode needs no port")
	r.set(secrets[0])
	r.await(t, "Listener", "on")
	assert.True(t, open())
	r.set("BDX_SLACK_SIGNING_SECRET=")
	r.await(t, "Listener", "off")
	assert.False(t, open())
}

func TestRefusedTokenIsReportedUntilReplaced(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		app              fakechat.App
		setting, problem string
	}{
		"Slack Socket Mode": {fakechat.NewSlackApp(""), "BDX_SLACK_APP_TOKEN=wrong", "invalid_auth"},
		"Discord gateway":   {fakechat.NewDiscordApp(""), "BDX_DISCORD_BOT_TOKEN=wrong", "replace the token"},
	} {
		r := newRig(t)
		r.run(t, c.app, c.setting)
		assert.Contains(t, r.await(t, name, "down").Problem, c.problem)
		r.set(c.app.Env()...)
		r.await(t, name, "on")
	}
}

func TestSocketModeReconnects(t *testing.T) {
	t.Parallel()
	r, app := newRig(t), fakechat.NewSlackApp("")
	r.run(t, app)
	r.link(t, app, "U1")
	require.NoError(t, app.Refresh())
	assert.Contains(t, say(t, app, "U1", "status"), "shop: 0 live")
	app.Drop()
	assert.Contains(t, say(t, app, "U1", "status"), "shop: 0 live")
}

func TestGatewayResumesOrStartsAnew(t *testing.T) {
	t.Parallel()
	r, app := newRig(t), fakechat.NewDiscordApp("")
	r.run(t, app)
	r.link(t, app, "U1")
	app.Drop()
	assert.Contains(t, say(t, app, "U1", "status"), "shop: 0 live")
	assert.Equal(t, 1, app.Counts().Identifies)

	require.NoError(t, app.EndSession())
	assert.Contains(t, say(t, app, "U1", "status"), "shop: 0 live")
	assert.Equal(t, 2, app.Counts().Identifies)
}

func TestGatewayNoticesADeadConnection(t *testing.T) {
	t.Parallel()
	r, app := newRig(t), fakechat.NewDiscordApp("")
	r.run(t, app)
	r.await(t, "Discord gateway", "on")
	app.GoDeaf()
	eventually(t, func() bool { return app.Counts().Resumes > 0 })
	assert.Positive(t, app.Counts().Heartbeats)
}
