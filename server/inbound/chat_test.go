package inbound_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakechat"
	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
	"bdx/server/auth"
	"bdx/server/inbound/chat"
)

func (r *rig) missions(t *testing.T) []models.Mission {
	missions, err := r.Commands.Store.Read(t.Context()).Missions(store.MissionFilter{})
	require.NoError(t, err)
	return missions
}

func slackRig(t *testing.T) (*rig, fakechat.App) {
	t.Parallel()
	r := newRig(t)
	app := fakechat.NewSlackApp(r.url)
	r.run(t, app)
	return r, app
}

func TestSlowCommandIsAcknowledgedThenAnswered(t *testing.T) {
	eachTransport(t, func(t *testing.T, r *rig, app fakechat.App) {
		e := app.Command("U1", "tackle shop-3")
		ack, err := app.Deliver(e)
		storetest.Seed(t, r.Commands.Store, models.Project{ID: "shop"}, models.Issue{ID: "shop-3"})
		close(r.refreshed)
		require.NoError(t, err)
		require.Empty(t, ack)
		reply, err := app.Later(e)
		require.NoError(t, err)
		assert.Contains(t, reply, "Queued tackle shop-3")
	})
}

// The stand-ins refuse a reply that is too long, or could ping.
func TestRepliesFitAndPingNobody(t *testing.T) {
	eachTransport(t, func(t *testing.T, _ *rig, app fakechat.App) {
		say(t, app, "U1", "tackle shop-2")
		reply, err := fakechat.Converse(app, app.Click("U1", "status shop-2"))
		require.NoError(t, err)
		assert.Contains(t, reply, "@everyone")
		assert.Contains(t, reply, "…")
		if strings.HasPrefix(reply, "```") {
			assert.Equal(t, 2, strings.Count(reply, "```"), "the title closes the code block")
		}
	})
}

func TestSimultaneousDuplicatesActOnce(t *testing.T) {
	eachTransport(t, func(t *testing.T, r *rig, app fakechat.App) {
		e := app.Command("U1", "file Search ignores accents")
		var deliveries sync.WaitGroup
		for range 8 {
			deliveries.Go(func() {
				_, err := app.Deliver(e)
				assert.NoError(t, err)
			})
		}
		deliveries.Wait()
		eventually(t, func() bool { return len(r.missions(t)) > 0 })
		r.router.Wait()
		require.Len(t, r.missions(t), 1)
		assert.Equal(t, "Search ignores accents", r.missions(t)[0].Request.Notes)
	})
}

func TestRefusedCancelIsNotReplayedOnALaterMission(t *testing.T) {
	r, app := slackRig(t)
	r.link(t, app, "U1")
	cancel := app.Command("U1", "cancel shop-1")
	for _, want := range []string{"no mission for shop-1", chat.Repeated} {
		reply, err := fakechat.Converse(app, cancel)
		require.NoError(t, err)
		assert.Contains(t, reply, want)
		say(t, app, "U1", "tackle shop-1")
	}
	assert.False(t, r.missions(t)[0].CancelRequested)
}

func TestSlacksEscapingAndLinksAreUndone(t *testing.T) {
	r, app := slackRig(t)
	r.link(t, app, "U1")
	say(t, app, "U1", "FILE  “a &lt;b&gt; &amp;amp; <http://example.com|example.com> <https://example.com/?a=1&amp;b=2> "+
		"<mailto:a@example.com|a@example.com> <@U2|ann> <#C1|dev> <!here> <https://example.com/x|the page>”")
	assert.Equal(t, "a <b> &amp; example.com https://example.com/?a=1&b=2 a@example.com @ann #dev @here the page (https://example.com/x)",
		r.missions(t)[0].Request.Notes)
}

func TestProjectIsInferred(t *testing.T) {
	r, app := slackRig(t)
	close(r.refreshed)
	r.link(t, app, "U1")
	storetest.Seed(t, r.Commands.Store, models.Project{ID: "web"}, models.Issue{ID: "web-1"}, models.Issue{ID: "shop-1"})
	for _, step := range [][2]string{
		{"tackle `WEB-1`", "Queued tackle web-1 in web"},
		{"status Web", "web: 1 live"},
		{"tackle shop-1", "several projects have an issue shop-1 (shop, web)"},
		{"tackle shop-1 —project Shop", "Queued tackle shop-1 in shop"},
		{"file notes", "several projects (shop, web)"},
		{"file -p web notes", "Queued file in web"},
		{"cancel web-9", "no project has an issue web-9"},
		{"cancel Web-1", "Cancelling tackle web-1"},
	} {
		assert.Contains(t, say(t, app, "U1", step[0]), step[1])
	}
}

func TestStrangerLearnsOnlyHowToLink(t *testing.T) {
	r, app := slackRig(t)
	r.link(t, app, "U1")
	want := say(t, app, "U2", "")
	require.Contains(t, want, "/bdx link CODE")
	for _, line := range []string{"help", "status", "status shop-1", "tackle shop-1", "cancel shop-9", "cancel", "link", "nonsense"} {
		assert.Equal(t, want, say(t, app, "U2", line), line)
	}
	assert.Equal(t, want, say(t, app, "T2/U1", "status"), "the same id in another team")
	assert.Empty(t, r.missions(t))
}

func TestLinkCodes(t *testing.T) {
	r, app := slackRig(t)
	newCode := func() string {
		code, err := r.Commands.NewChatCode(t.Context(), models.Owner)
		require.NoError(t, err)
		return code.Code
	}
	const refused = "wrong, used or expired"
	replaced, code := newCode(), newCode()
	assert.Contains(t, say(t, app, "U1", "link "+replaced), refused)
	assert.Contains(t, say(t, app, "U1", "Link “"+strings.ToLower(strings.ReplaceAll(code, "-", " "))+"”"), "Linked")
	assert.Contains(t, say(t, app, "U2", "link "+code), refused)

	for expiry, want := range map[time.Duration]string{-time.Second: refused, time.Hour: "Linked"} {
		require.NoError(t, r.Commands.Store.Write(t.Context(), func(tx *store.Tx) error {
			return tx.SaveChatCode(models.ChatCode{Account: "admin", Digest: auth.Digest("KNOWN"), ExpiresAt: models.Now().Add(expiry)})
		}))
		assert.Contains(t, say(t, app, "U2", "link KNOWN"), want)
	}

	for range 10 {
		assert.Contains(t, say(t, app, "U3", "link AAAA"), refused)
	}
	assert.Contains(t, say(t, app, "U3", "link "+newCode()), "too many attempts")

	_, err := r.Commands.NewChatCode(t.Context(), models.APIToken{Name: "ci", Scope: models.ScopeAdmin}.Caller())
	assert.Equal(t, models.Forbidden, models.CodeOf(err))
}

func TestExtraCommands(t *testing.T) {
	r, app := slackRig(t)
	r.router.Extra = func() []chat.Command {
		broken := func(context.Context, models.Caller, chat.Input) (string, error) { panic("private detail") }
		return []chat.Command{{Name: "status", Run: broken}, {Name: "broken", Summary: "Fail", Run: broken}}
	}
	r.link(t, app, "U1")
	assert.Contains(t, say(t, app, "U1", "help"), "/bdx broken: Fail")
	assert.Contains(t, say(t, app, "U1", "status"), "shop: 0 live")
	assert.Equal(t, "Not done: bdx could not complete the request; its log says why", say(t, app, "U1", "broken"))
}
