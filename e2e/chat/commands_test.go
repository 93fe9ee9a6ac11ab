package chat_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakechat"
	"bdx/e2e/fakedevin"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
	"bdx/server/inbound/chat"
)

func TestEachCommand(t *testing.T) {
	for name, newApp := range map[string]func(string) fakechat.App{
		"Slack requests":   slackRequests,
		"Socket Mode":      func(string) fakechat.App { return fakechat.NewSlackApp("") },
		"Discord requests": func(inbound string) fakechat.App { return fakechat.NewDiscordApp(inbound) },
		"gateway":          func(string) fakechat.App { return fakechat.NewDiscordApp("") },
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, newApp)
			r.expect("STRANGER", "status", "/bdx link CODE")
			r.expect("OWNER", "help", "/bdx reply ID TEXT")

			m := r.expect("OWNER", "tackle SHOP-1", "Queued tackle shop-1 in shop")
			r.Await(t, m, models.Running)
			r.expect("OWNER", "status", "shop: 1 live")
			r.expect("OWNER", "tackle shop-1", "already has a live mission")
			r.run(1).Finish(fakerunner.Result{Summary: "Which colour?"})
			r.Await(t, m, models.Succeeded)
			r.expect("OWNER", "status "+m.ID, "Which colour?")

			r.expect("OWNER", "reply shop-1 Blue, please", "Sent your reply")
			assert.Contains(t, r.run(2).Prompt, "Blue, please")
			r.expect("OWNER", "cancel shop-1", "Cancelling")
			r.Await(t, m, models.Cancelled)
			assert.True(t, r.run(2).Cancelled())

			retry := r.expect("OWNER", "retry shop-1", "Retrying")
			assert.Equal(t, m.ID, r.Await(t, retry, models.Running).RetryOf)
			assert.Equal(t, retry, r.deliver(r.app.Click("OWNER", "retry "+m.ID), "Already retried"))

			r.expect("OWNER", "file Search ignores accents", "Queued file")
			assert.Contains(t, r.run(4).Prompt, "Search ignores accents")
			require.NoError(t, r.Stop())
			assert.NotContains(t, r.Log(), "level=ERROR")
		})
	}
}

func TestChatUserHasTheAccountsPresentRights(t *testing.T) {
	r := start(t, slackRequests, fakedevin.Start(t, nil).Env()...)
	mel := r.join("mel", models.RoleMember)
	r.join("ada", models.RoleAdmin)
	waiting := func(issue string) models.Record {
		m := r.expect("mel", "tackle "+issue, "Queued")
		return r.AwaitRecord(t, m, func(m models.Record) bool { return m.Attention == models.AttentionApproval })
	}

	first := waiting("shop-1")
	r.expect("mel", "approve shop-1", "only an admin")
	approvals, err := r.Client.Approvals(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "mel", approvals.Approvals[0].RequestedBy)
	r.deliver(r.app.Click("ada", "approve "+approvals.Approvals[0].ID), "ada has approved")
	r.AwaitRecord(t, first, func(m models.Record) bool { return m.Status.Started() })

	second := waiting("shop-2")
	_, err = r.Client.SetRole(t.Context(), "mel", "admin")
	require.NoError(t, err)
	r.expect("mel", "deny shop-2", "mel has denied")
	assert.Empty(t, r.AwaitRecord(t, second, func(m models.Record) bool { return m.Status.Final() }).AgentID)

	_, err = r.Client.SetRole(t.Context(), "mel", "member")
	require.NoError(t, err)
	all, err := r.Client.ChatLinks(t.Context())
	require.NoError(t, err)
	adas := all.Links[0].ID
	assert.NotContains(t, r.HTTP(t, http.MethodGet, "/api/chat/links", "", mel.Headers()...).Body, adas)
	assert.Equal(t, http.StatusNotFound, r.HTTP(t, http.MethodDelete, "/api/chat/links/"+adas, "", mel.Headers()...).Status)
	assert.Contains(t, r.CLI(t, "link", "list"), adas)
	r.CLI(t, "link", "remove", adas)
	r.expect("ada", "status", "/bdx link CODE")
	r.CLI(t, "users", "remove", "mel")
	r.expect("mel", "status", "/bdx link CODE")
}

func TestReplayedCancelSparesALaterMission(t *testing.T) {
	r := start(t, slackRequests)
	first := r.expect("OWNER", "tackle shop-1", "Queued")
	cancel := r.app.Command("OWNER", "cancel shop-1")
	r.deliver(cancel, "Cancelling")
	r.Await(t, first, models.Cancelled)
	second := r.expect("OWNER", "tackle shop-1", "Queued")
	r.Await(t, second, models.Running)

	require.NoError(t, r.Restart())
	r.listening()
	r.deliver(cancel, chat.Repeated)
	assert.False(t, r.Await(t, second, models.Running).CancelRequested)
}

// The server dies amid a burst, so some commands are answered, some have only
// had their effect, and some are lost. Then all of them come again.
func TestEachCommandActsOnceAcrossAKill(t *testing.T) {
	r := start(t, slackRequests)
	events := make([]fakechat.Event, 40)
	var burst sync.WaitGroup
	var kill sync.Once
	for i := range events {
		events[i] = r.app.Command("OWNER", "file The same words")
		burst.Go(func() {
			_, _ = r.app.Deliver(events[i]) // it may find the server gone
			kill.Do(r.Kill9)
		})
	}
	burst.Wait()
	require.NoError(t, r.Start())
	r.listening()
	for _, e := range events {
		r.deliver(e, "")
	}
	missions, err := r.Client.Missions(t.Context(), api.MissionQuery{ProjectID: harness.Project})
	require.NoError(t, err)
	assert.Equal(t, len(events), missions.Total)
}
