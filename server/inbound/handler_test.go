package inbound_test

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakechat"
	"bdx/e2e/testenv"
	"bdx/server/inbound"
)

const (
	slackCommands = "/echo/slack/commands"
	slackClicks   = "/echo/slack/interactivity"
	interactions  = "/echo/discord/interactions"
	slackStatus   = "team_id=T1&user_id=U1&text=status&trigger_id="
)

var secrets = []string{"BDX_SLACK_SIGNING_SECRET=" + fakechat.SlackSigningSecret, "BDX_DISCORD_PUBLIC_KEY=" + fakechat.DiscordPublicKey}

func sign(path, body string, at time.Time) http.Header {
	if path == interactions {
		return fakechat.SignDiscord(body, at)
	}
	return fakechat.SignSlack(body, at)
}

func postSigned(h http.Handler, path, body string) *httptest.ResponseRecorder {
	return post(h, path, strings.NewReader(body), sign(path, body, time.Now()))
}

func sample(t *testing.T, name string) string {
	body, err := os.ReadFile(testenv.Sample(t, "webhooks/"+name))
	require.NoError(t, err)
	return string(body)
}

func TestSlacksPublishedSignature(t *testing.T) {
	r, body := newRig(t), sample(t, "slack/slash_command.signed.form")
	r.set("BDX_SLACK_SIGNING_SECRET=8f742231b10e8888abcd99yyyzzz85a5")
	header := http.Header{
		"X-Slack-Request-Timestamp": {"1531420618"},
		"X-Slack-Signature":         {"v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503"},
	}
	// The time is looked at only once the signature has passed.
	assert.Contains(t, post(r.Handler(), slackCommands, strings.NewReader(body), header).Body.String(), "timestamp is more than")
	assert.Contains(t, post(r.Handler(), slackCommands, strings.NewReader(body+"\n"), header).Body.String(), "signature is missing or wrong")
}

func TestPublishedBodies(t *testing.T) {
	r, app := newRig(t), fakechat.NewSlackApp("")
	r.run(t, app, secrets...)
	read := func(name string) string {
		return strings.NewReplacer(
			"https://hooks.slack.com/actions/T111/111/random-value", app.URL+"/respond/sample",
			"https://hooks.slack.com", app.URL, url.QueryEscape("https://hooks.slack.com"), url.QueryEscape(app.URL),
		).Replace(sample(t, name))
	}
	const stranger = "/bdx link CODE"
	for _, c := range []struct{ path, body, want string }{
		{slackCommands, read("slack/slash_command.signed.form"), stranger},
		{slackCommands, read("slack/url_verification.json"), `{"challenge":"3eZbrw1aBm2rZgRNFdxV2595E9CY3gmdALWMmHkvFXO7tYXAYM8P"}`},
		{slackCommands, "ssl_check=1&token=x", ""},
		{slackClicks, "payload=" + url.QueryEscape(read("slack/block_actions.button.json")), ""},
		{interactions, read("discord/interaction.ping.json"), `{"type":1}`},
		{interactions, read("discord/interaction.slash_command.json"), stranger},
		{interactions, read("discord/interaction.button.json"), stranger},
	} {
		res := postSigned(r.Handler(), c.path, c.body)
		assert.Equal(t, http.StatusOK, res.Code, c.body)
		assert.Contains(t, res.Body.String(), c.want, c.body)
	}
	reply, err := app.Later(fakechat.Event{ID: "sample"})
	require.NoError(t, err)
	assert.Contains(t, reply, stranger)
	ack, err := app.Push([]byte(read("slack/socket_mode.slash_commands.json")))
	require.NoError(t, err)
	assert.Contains(t, string(ack), stranger)
}

func TestRefusals(t *testing.T) {
	r := newRig(t)
	h := r.Handler()
	for path, body := range map[string]string{slackCommands: "ssl_check=1", slackClicks: "ssl_check=1", interactions: `{"type":1}`} {
		r.set("BDX_SLACK_SIGNING_SECRET=", "BDX_DISCORD_PUBLIC_KEY=")
		assert.Equal(t, http.StatusServiceUnavailable, postSigned(h, path, body).Code, path)
		r.set(secrets...)
		now, huge := time.Now(), strings.Repeat("x", inbound.MaxBody+1)
		for name, c := range map[string]struct {
			body   string
			header http.Header
			want   int
		}{
			"four minutes old": {"", sign(path, body, now.Add(-4*time.Minute)), http.StatusOK},
			"unsigned":         {"", http.Header{}, http.StatusUnauthorized},
			"altered":          {body + " ", sign(path, body, now), http.StatusUnauthorized},
			"old":              {"", sign(path, body, now.Add(-6*time.Minute)), http.StatusUnauthorized},
			"early":            {"", sign(path, body, now.Add(10*time.Minute)), http.StatusUnauthorized},
			"malformed":        {"payload={", sign(path, "payload={", now), http.StatusBadRequest},
			"at the cap":       {huge[1:], sign(path, huge[1:], now), http.StatusBadRequest},
			"too large":        {huge, sign(path, huge, now), http.StatusRequestEntityTooLarge},
		} {
			assert.Equal(t, c.want, post(h, path, strings.NewReader(cmp.Or(c.body, body)), c.header).Code, "%s: %s", path, name)
		}
	}
}

func TestRateLimit(t *testing.T) {
	r := newRig(t)
	r.set(secrets...)
	r.Config.RateLimitPerMin = 1
	h := r.Handler()
	junk := func(from string) int {
		req, res := httptest.NewRequest(http.MethodPost, slackCommands, nil), httptest.NewRecorder()
		req.RemoteAddr = from + ":1234"
		h.ServeHTTP(res, req)
		return res.Code
	}
	assert.Equal(t, []int{401, 429, 401}, []int{junk("192.0.2.1"), junk("192.0.2.1"), junk("192.0.2.2")})
	assert.Equal(t, []int{401, 429}, []int{junk("[2001:db8::1]"), junk("[2001:db8::2]")}, "one IPv6 network")

	assert.Equal(t, http.StatusOK, postSigned(h, slackCommands, slackStatus+"a").Code, "junk from 192.0.2.1 is counted apart")
	refused := postSigned(h, slackCommands, slackStatus+"b")
	assert.Equal(t, http.StatusTooManyRequests, refused.Code)
	assert.Equal(t, "60", refused.Header().Get("Retry-After"))
	assert.Equal(t, http.StatusOK, postSigned(h, slackCommands, slackStatus+"a").Code, "a re-delivery is not counted")
	assert.Equal(t, http.StatusOK, postSigned(h, slackCommands, strings.Replace(slackStatus, "U1", "U2", 1)+"c").Code, "each chat user is counted apart")
}

func TestPanicIsA500(t *testing.T) {
	r := newRig(t)
	r.Hooks = []inbound.Hook{{Path: "/echo/broken", Secret: func() string { panic("broken") }}}
	assert.Equal(t, http.StatusInternalServerError, post(r.Handler(), "/echo/broken", nil, nil).Code)
}

func TestOnlyTheServicesHostsAreItsOwn(t *testing.T) {
	remote := inbound.Remote{API: "https://chat.example/api", Domains: []string{"gateway.example"}}
	for address, want := range map[string]bool{
		"https://chat.example/x": true, "https://hooks.chat.example/x": true, "wss://east.gateway.example": true,
		"http://chat.example/x": false, "ws://east.gateway.example": false, "https://hooks.chat.example:8443/x": false,
		"https://notchat.example/x": false, "https://chat.example.other.example/": false, "https://chat.example@other.example/": false, "": false,
	} {
		assert.Equal(t, want, remote.Owns(address), address)
	}
}

func TestNoOtherHostIsContacted(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another host was contacted") }))
	defer other.Close()
	service := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer service.Close()
	remote := inbound.Remote{API: service.URL}
	for _, address := range []string{other.URL, service.URL} {
		assert.Error(t, remote.Call(t.Context(), http.MethodPost, address, "", nil, nil))
		_, err := remote.Dial(t.Context(), address)
		assert.Error(t, err)
	}
	service.Close()
	_, dialErr := remote.Dial(t.Context(), service.URL+"/?ticket=private")
	for _, err := range []error{dialErr, remote.Call(t.Context(), http.MethodPost, service.URL+"/private", "", nil, nil)} {
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "private")
	}
}
