package alerts

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"bdx/e2e/fakechat"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

// hook is what the manual promises of a webhook's body.
type hook struct {
	Version   int       `json:"version"`
	EventID   string    `json:"event_id"`
	Kind      string    `json:"kind"`
	Text      string    `json:"text"`
	Link      string    `json:"deep_link"`
	Attempt   int       `json:"attempt"`
	Timestamp time.Time `json:"timestamp"`
}

func (r *rig) hook(text string) (h hook) {
	require.NoError(r.T, json.Unmarshal([]byte(r.post(fakechat.Webhook, text).Body), &h))
	return h
}

// logged waits until the alert log holds text, and returns the log.
func (r *rig) logged(text string) (log string) {
	harness.Eventually(r.T, func() error {
		raw, _ := os.ReadFile(filepath.Join(r.DataDir, "alerts.jsonl"))
		if log = string(raw); !strings.Contains(log, text) {
			return errors.New("the log lacks " + text)
		}
		return nil
	})
	return log
}

func TestAnAlertOutlivesAnOutageAndACrash(t *testing.T) {
	r := newRig(t).withWebhook().started()
	r.console(http.StatusOK, "PUT /digest", models.DigestPlan{Day: "Friday", Clock: "8:30", TimeZone: "Asia/Tokyo"})
	for _, loseTemporal := range []bool{false, true} {
		r.receiver.Down()
		m := r.end("doomed")
		waiting := r.await(tried(1)).Recent[0]
		assert.Contains(t, waiting.Error, "connection refused")
		r.Kill9()
		if loseTemporal {
			require.NoError(t, os.RemoveAll(filepath.Join(r.DataDir, "temporal")))
		}
		require.NoError(t, r.receiver.Up())
		got := r.started().hook(m.ID)

		assert.Greater(t, got.Attempt, 1)
		assert.Equal(t, hook{1, waiting.Alert.ID, "TASK_FAILED", "it broke: [redacted]", r.URL + "/missions/" + m.ID, got.Attempt, got.Timestamp}, got)
		assert.WithinDuration(t, time.Now(), got.Timestamp, harness.Patience)
		r.logged(got.EventID)
		r.await(func(all api.Integrations) bool { return all.Recent[0].Status == models.DeliverySent })
	}
	assert.Len(t, r.receiver.Accepted(fakechat.Webhook), 2)

	schedule, described := r.schedule("friday 08:30 Asia/Tokyo")
	assert.Equal(t, "Thu 23:30", described.Info.NextActionTimes[0].UTC().Format("Mon 15:04"))
	require.NoError(t, schedule.Trigger(t.Context(), client.ScheduleTriggerOptions{}))
	assert.Contains(t, r.hook("WEEKLY_DIGEST").Text, "0 succeeded, 2 failed")
}

func TestWithNoChannelAnAlertIsOnlyLogged(t *testing.T) {
	r := newRig(t).started()
	m := r.end("fine")
	assert.Equal(t, 1, strings.Count(r.logged(m.ID), `"kind":"RUN_COMPLETE"`))
	assert.Empty(t, r.await(func(api.Integrations) bool { return true }).Recent)
	_, err := r.temporal().ScheduleClient().GetHandle(t.Context(), "digest").Describe(t.Context())
	assert.ErrorContains(t, err, "not found")
}

func TestRetriesRoutingAndResend(t *testing.T) {
	r := newRig(t).withWebhook().started()
	r.add(api.ChannelInput{Name: "hung", Service: "teams", URL: r.receiver.URL(fakechat.Teams)})
	r.add(api.ChannelInput{Name: "gone", Service: "discord_webhook", URL: r.receiver.URL(fakechat.DiscordWebhook), Kinds: []models.AlertKind{"task_failed"}})
	r.add(api.ChannelInput{Name: "busy", Service: "slack_webhook", URL: r.receiver.URL(fakechat.SlackWebhook), Projects: []string{"Shop"}})
	r.receiver.Answer(fakechat.Teams, func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() })
	r.receiver.Answer(fakechat.DiscordWebhook, refuse(http.StatusNotFound, ""))
	r.receiver.Answer(fakechat.SlackWebhook, func(w http.ResponseWriter, req *http.Request) {
		r.receiver.Answer(fakechat.SlackWebhook, nil)
		refuse(http.StatusTooManyRequests, "5")(w, req)
	})

	missions := []models.Record{r.end("doomed")}
	for n := range 11 {
		missions = append(missions, r.end(fmt.Sprint("burst ", n)))
	}
	for _, m := range missions {
		r.post(fakechat.Webhook, m.ID)
		r.post(fakechat.SlackWebhook, m.ID)
	}
	slack := r.receiver.Attempts(fakechat.SlackWebhook)
	assert.Less(t, len(r.receiver.Accepted(fakechat.SlackWebhook)), len(missions), "the burst is merged")
	assert.GreaterOrEqual(t, slack[1].At.Sub(slack[0].At), 5*time.Second)
	for i := 1; i < len(slack); i++ {
		assert.GreaterOrEqual(t, slack[i].At.Sub(slack[i-1].At), time.Second)
	}

	failed := r.await(func(all api.Integrations) bool { return all.FailedTotal == 1 }).Failed[0]
	assert.Equal(t, "the receiver answered 404 Not Found", failed.Error)
	assert.Len(t, r.receiver.Attempts(fakechat.DiscordWebhook), 1, "it takes only failures, and a 404 is not retried")
	assert.Contains(t, r.HTTP(t, http.MethodGet, "/api/needs", "").Body, `"undelivered":1`)
	r.receiver.Answer(fakechat.DiscordWebhook, nil)
	r.console(http.StatusOK, "POST /deliveries/resend", nil)
	r.post(fakechat.DiscordWebhook, missions[0].ID)
}
