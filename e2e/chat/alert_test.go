package chat_test

import (
	"errors"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakechat"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestFailureReachesSlackAndRetryStartsANewRun(t *testing.T) {
	receiver := fakechat.StartReceiver()
	t.Cleanup(receiver.Close)
	posts, err := url.Parse(receiver.URL(fakechat.SlackBot))
	require.NoError(t, err)
	r := start(t, func(string) fakechat.App {
		slack := fakechat.NewSlackApp("")
		slack.Mux.Handle("/api/chat.postMessage", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL = posts }})
		return slack
	}, "BDX_SLACK_BOT_TOKEN="+fakechat.PostingSlackToken)
	r.join("mel", models.RoleMember)
	added := r.HTTP(t, http.MethodPost, "/api/console/channels", `{"name":"Direct","service":"slack_dm"}`)
	require.Less(t, added.Status, http.StatusMultipleChoices, added.Body)

	failed := r.expect("mel", "tackle shop-1", "Queued")
	r.run(1).Finish(fakerunner.Result{Status: "failed", Error: "the tests do not pass"})
	harness.Eventually(t, func() error {
		if len(receiver.Accepted(fakechat.SlackBot)) == 0 {
			return errors.New("no alert has reached Slack")
		}
		return nil
	})
	alert := receiver.Accepted(fakechat.SlackBot)[0].Body
	assert.Contains(t, alert, `"channel":"mel"`)
	button := regexp.MustCompile(`"value":"(retry [^"]+)"`).FindStringSubmatch(alert)
	require.NotNil(t, button, alert)

	retry := r.deliver(r.app.Click("mel", button[1]), "Retrying")
	r.run(2).Finish(fakerunner.Result{Summary: "Fixed"})
	assert.Equal(t, failed.ID, r.Await(t, retry, models.Succeeded).RetryOf)
}
