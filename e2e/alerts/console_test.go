package alerts

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/config"
	"bdx/e2e/fakechat"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func TestEveryServiceIsReachedAndNoSecretLeaks(t *testing.T) {
	r := newRig(t)
	r.Env = append(r.Env, "BDX_LOG_LEVEL=debug")
	r.started().installSlack()
	r.console(http.StatusOK, "PUT /secrets/"+config.DiscordBotToken, api.SecretInput{Value: fakechat.PostingDiscordToken})
	channels := map[fakechat.Endpoint]api.ChannelInput{
		fakechat.Webhook:        {Service: "webhook", URL: r.receiver.URL(fakechat.Webhook), Secret: fakechat.PostingWebhookSecret},
		fakechat.SlackBot:       {Service: "slack", Target: "#builds"},
		fakechat.SlackWebhook:   {Service: "slack_webhook", URL: r.receiver.URL(fakechat.SlackWebhook)},
		fakechat.DiscordBot:     {Service: "discord", Target: "123456789012345678"},
		fakechat.DiscordWebhook: {Service: "discord_webhook", URL: r.receiver.URL(fakechat.DiscordWebhook)},
		fakechat.Teams:          {Service: "teams", URL: r.receiver.URL(fakechat.Teams) + "?sig=canary"},
	}
	var ids []string
	for e, in := range channels {
		in.Name = string(in.Service)
		id := r.add(in)
		ids = append(ids, id)
		r.receiver.Answer(e, refuse(http.StatusForbidden, ""))
		assert.Contains(t, string(r.console(http.StatusConflict, "POST /channels/"+id+"/test", nil)), "403 Forbidden")
		r.receiver.Answer(e, nil)
		r.console(http.StatusOK, "POST /channels/"+id+"/test", nil)
	}

	require.NoError(t, r.Restart())
	r.receiver.Down()
	m := r.end("doomed " + hostile)
	r.await(tried(1))
	require.NoError(t, r.receiver.Up())
	places := map[string]string{}
	for e := range channels {
		places["the post to "+string(channels[e].Service)] = r.post(e, m.ID).Body
	}
	assert.Contains(t, r.post(fakechat.SlackBot, m.ID).Body, `"value":"retry `+m.ID)
	assert.Contains(t, r.post(fakechat.DiscordBot, m.ID).Body, `"custom_id":"retry `+m.ID)

	r.logged(m.ID)
	r.console(http.StatusOK, "GET /audit", nil)
	places["the page"] = r.HTTP(t, http.MethodGet, models.IntegrationsPage, "").Body
	places["the API's answers"] = fmt.Sprint(r.answers)
	r.console(http.StatusOK, "DELETE /channels/"+ids[0], nil)
	r.Kill9()
	store := filepath.Join(r.DataDir, "secrets.json")
	saved, err := os.ReadFile(store)
	require.NoError(t, err)
	assert.Contains(t, string(saved), fakechat.PostingSlackToken)
	assert.NotContains(t, string(saved), ids[0])
	require.NoError(t, os.Remove(store))
	places["the log"], places["the home folder"] = r.Site.Log(), harness.ReadTree(t, r.Home)
	places["the data folder, Temporal's histories included"] = harness.ReadTree(t, r.DataDir)
	for place, text := range places {
		assert.False(t, strings.Contains(text, "canary"), "a secret is in %s", place)
	}
}

// installSlack gets the bot token by OAuth, after checking that the state matters.
func (r *rig) installSlack() {
	const page = models.IntegrationsPage + "/slack/"
	r.console(http.StatusOK, "PUT /secrets/"+config.SlackClientID, api.SecretInput{Value: fakechat.PostingClientID})
	r.console(http.StatusOK, "PUT /secrets/"+config.SlackClientSecret, api.SecretInput{Value: fakechat.PostingClientSecret})
	consent := func() *url.URL {
		req, err := http.NewRequest(http.MethodGet, r.HTTP(r.T, http.MethodGet, page+"install", "").Header.Get("Location"), nil)
		require.NoError(r.T, err)
		res, err := http.DefaultTransport.RoundTrip(req)
		require.NoError(r.T, err)
		defer res.Body.Close()
		back, err := res.Location()
		require.NoError(r.T, err)
		return back
	}
	status := func(path string, headers ...string) int {
		return r.HTTP(r.T, http.MethodGet, path, "", headers...).Status
	}

	assert.Equal(r.T, http.StatusForbidden, status(page+"callback?state=wrong&code="+consent().Query().Get("code")))
	assert.Equal(r.T, http.StatusConflict, status(page+"callback?code=wrong&state="+consent().Query().Get("state")))
	back := consent().RequestURI()
	assert.Equal(r.T, http.StatusForbidden, status(back, r.Join(r.T, "ada", models.RoleAdmin).Headers()...), "another admin")
	require.Equal(r.T, http.StatusSeeOther, status(back))
	assert.Equal(r.T, http.StatusForbidden, status(back), "a second use")
}

func TestBadInputNamesItsCause(t *testing.T) {
	r := newRig(t).withWebhook().started()
	url := r.receiver.URL(fakechat.Webhook)
	for cause, in := range map[string]api.ChannelInput{
		"name must":       {Name: " ", Service: "teams", URL: url},
		"service must":    {Name: "n", Service: "irc"},
		"must use https":  {Name: "n", Service: "teams", URL: strings.Replace(url, "http", "ftp", 1)},
		"17 to 20 digits": {Name: "n", Service: "discord", Target: "#general"},
		"takes no secret": {Name: "n", Service: "teams", URL: url, Secret: "long enough"},
		"8 to 2000":       {Name: "n", Service: "webhook", URL: url, Secret: "short"},
		"kinds may":       {Name: "n", Service: "slack_dm", Kinds: []models.AlertKind{"ALL"}},
	} {
		assert.Contains(t, string(r.console(http.StatusBadRequest, "POST /channels", in)), cause)
	}
	r.console(http.StatusNotFound, "POST /channels", api.ChannelInput{Name: "n", Service: "slack_dm", Projects: []string{"nope"}})
	r.console(http.StatusBadRequest, "PUT /digest", models.DigestPlan{Day: "daily", Clock: "09:00", TimeZone: "Mars/Olympus"})
	r.console(http.StatusConflict, "DELETE /channels/"+models.ConfiguredChannel, nil)
	assert.Contains(t, string(r.console(http.StatusBadRequest, "PUT /channels/"+models.ConfiguredChannel, api.ChannelInput{Name: "n", URL: url})), "outranks")
	assert.Len(t, r.await(func(api.Integrations) bool { return true }).Channels, 1)
}
