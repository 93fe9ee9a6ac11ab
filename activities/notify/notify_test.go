package notify

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakechat"
	"bdx/models"
)

var endpoints = map[models.Service]fakechat.Endpoint{
	models.ServiceWebhook:        fakechat.Webhook,
	models.ServiceSlack:          fakechat.SlackBot,
	models.ServiceSlackDM:        fakechat.SlackBot,
	models.ServiceSlackWebhook:   fakechat.SlackWebhook,
	models.ServiceDiscord:        fakechat.DiscordBot,
	models.ServiceDiscordWebhook: fakechat.DiscordWebhook,
	models.ServiceTeams:          fakechat.Teams,
}

// standIn is one service's adapter, facing its stand-in.
type standIn struct {
	*fakechat.Receiver
	Adapter
	endpoint fakechat.Endpoint
	target   Target
}

func newStandIn(t *testing.T, service models.Service) standIn {
	r := fakechat.StartReceiver()
	t.Cleanup(r.Close)
	s := standIn{r, For(service), endpoints[service], Target{URL: r.URL(endpoints[service]), Secret: fakechat.PostingWebhookSecret}}
	switch s.endpoint {
	case fakechat.SlackBot:
		s.target = Target{r.URL(fakechat.SlackAPI), fakechat.PostingSlackToken, "C1"}
	case fakechat.DiscordBot:
		s.target = Target{r.URL(fakechat.DiscordAPI), fakechat.PostingDiscordToken, "123456789012345678"}
	}
	return s
}

// answering sends one message, which is answered as given.
func (s standIn) answering(t *testing.T, status int, retryAfter, body string) *Error {
	s.Answer(s.endpoint, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.Header().Set("Location", s.URL(s.endpoint))
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
	err := s.Send(t.Context(), s.target, []Message{message(0, func() string { return "words" })})
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "canary")
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused
	}
	return &Error{Reason: err.Error()}
}

func eachService(t *testing.T, test func(*testing.T, standIn)) {
	for _, service := range models.Services {
		t.Run(string(service), func(t *testing.T) { test(t, newStandIn(t, service)) })
	}
}

// message is about one of two missions, so that a batch repeats links and buttons.
func message(n int, text func() string) Message {
	mission := fmt.Sprintf("dq_%032d", n%2)
	return Message{Envelope: Envelope{
		Alert: models.Alert{
			ID: models.NewID("ev"), Kind: models.TaskFailed, IssueID: text(), Actor: text(), Title: text(), Text: text(),
			Buttons: []models.Button{{Label: "Retry", Command: "retry " + mission}, {Label: "Cancel", Command: "cancel " + mission}},
		},
		ProjectName: "shop " + text(), ProjectColor: 0x2f81f7, Link: "https://bdx.example/missions/" + mission,
	}}
}

func TestServicesAcceptAnyText(t *testing.T) {
	pieces := []string{
		"<!channel>", "@everyone", "<@U123>", "<https://evil.example|click>", "[click](https://evil.example)", "<at>all</at>",
		"&", "&amp;", "<", `"`, `\`, "```", "*_~|#", " ", "\n", "\u2028", "\xff", "😀", "語", "é", "word ",
	}
	eachService(t, func(t *testing.T, s standIn) {
		random := rand.New(rand.NewPCG(1, 2))
		text := func() string {
			var out strings.Builder
			for range random.IntN(4) {
				out.WriteString(strings.Repeat(pieces[random.IntN(len(pieces))], []int{1, 1, 37, 149, 4100}[random.IntN(5)]))
			}
			return out.String()
		}
		for round := range 60 + len(pieces) {
			size, text := 1+random.IntN(s.Batch), text
			if round < len(pieces) { // the fullest batch of each
				size, text = s.Batch, func() string { return strings.Repeat(pieces[round], 4100) }
			}
			var batch []Message
			for n := range size {
				batch = append(batch, message(n, text))
			}
			require.NoError(t, s.Send(t.Context(), s.target, batch), "%.500q", s.Faults())
		}
	})
}

func TestFailuresSayWhetherToRetryAndHoldNoSecret(t *testing.T) {
	eachService(t, func(t *testing.T, s standIn) {
		echo := s.target.URL + s.target.Secret
		for status, permanent := range map[int]bool{307: true, 400: true, 401: true, 404: true, 410: true, 408: false, 429: false, 500: false, 503: false} {
			assert.Equal(t, permanent, s.answering(t, status, "", echo).Permanent, status)
		}
		assert.Len(t, s.Attempts(s.endpoint), 9, "no redirect is followed")
		for header, want := range map[string]time.Duration{"7": 7 * time.Second, "1e99": time.Hour, "-3": 0, "NaN": 0, "soon": 0} {
			assert.Equal(t, want, s.answering(t, 429, header, "").RetryAfter, header)
		}
		at := time.Now().Add(30 * time.Minute).UTC().Format(http.TimeFormat)
		assert.InDelta(t, 30, s.answering(t, 503, at, "").RetryAfter.Minutes(), 5)

		s.Down()
		assert.False(t, s.answering(t, 200, "", "").Permanent)
	})
}

func TestErrorsInTheBodyAreRead(t *testing.T) {
	slack := newStandIn(t, models.ServiceSlack)
	assert.Equal(t, &Error{Reason: "Slack answered not_in_channel", Permanent: true}, slack.answering(t, 200, "", `{"ok":false,"error":"not_in_channel"}`))
	for _, passing := range []string{"service_unavailable", "org_login_required", "team_added_to_org"} {
		assert.False(t, slack.answering(t, 200, "", `{"ok":false,"error":"`+passing+`"}`).Permanent, passing)
	}
	assert.False(t, slack.answering(t, 200, "", `<html>a captive portal`).Permanent)
	assert.Contains(t, newStandIn(t, models.ServiceSlackWebhook).answering(t, 410, "", "channel_is_archived").Reason, "channel_is_archived")
	assert.Equal(t, 1500*time.Millisecond, newStandIn(t, models.ServiceDiscord).answering(t, 429, "1", `{"retry_after":1.5}`).RetryAfter)
}

func TestFitCutsOnlyWhatIsTooLong(t *testing.T) {
	assert.Equal(t, "a&amp;b", fit("a&b", 7, slackText))
	assert.Equal(t, "a…", fit("a&b", 6, slackText))
	assert.Equal(t, "😀…", fit("😀😀😀", 4, plain))
	assert.Equal(t, `\[a\](b)`, fit("[a](b)", 80, discordText))
	assert.Equal(t, `\- https\://a.example/b\_c`, fit("- https://a.example/b_c", 80, discordText))
}

func TestALinkToABareHostIsStillShown(t *testing.T) {
	eachService(t, func(t *testing.T, s standIn) {
		m := message(0, func() string { return "words" })
		m.Link = "http://devbox:8420/missions/dq_1"
		require.NoError(t, s.Send(t.Context(), s.target, []Message{m}), "%q", s.Faults())
		assert.Contains(t, s.Accepted(s.endpoint)[0].Body, m.Link)
	})
}
