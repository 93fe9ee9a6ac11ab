package alerts

import (
	"net/http"
	"testing"

	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/browser"
	"bdx/e2e/fakechat"
	"bdx/models"
	"bdx/server/api"
)

func TestIntegrationsPage(t *testing.T) {
	r := newRig(t).started()
	tab := browser.Open(t, r.URL)
	cookie := r.Join(t, "ada", models.RoleAdmin).Cookie
	require.NoError(t, tab.Page.SetCookies([]*proto.NetworkCookieParam{{Name: cookie.Name, Value: cookie.Value, URL: r.URL}}))
	tab.Go(models.IntegrationsPage)

	tab.Click("#channels button", "Webhook")
	tab.Fill("dialog[open] [name=name]", "Ops")
	tab.Fill("dialog[open] [name=url]", r.receiver.URL(fakechat.Webhook))
	tab.Fill("dialog[open] [name=secret]", fakechat.PostingWebhookSecret)
	tab.Click("dialog[open] label", "Failures")
	tab.Click("dialog[open] label", "What needs you")
	tab.Inspect("integrations-add")
	tab.Click("dialog[open] button", "Save")
	tab.See("#channels td", "Failures, what needs you")

	tab.Click("#channels button", "Edit")
	tab.Click("dialog[open] label", "shop")
	tab.Click("dialog[open] button", "Save")
	tab.See("#channels td", "Failures, what needs you in shop")
	tab.Click("#channels button", "Send a test")
	tab.See(".toast", "Test delivered")
	r.post(fakechat.Webhook, `"kind":"TEST"`)

	tab.Fill(`[id="secret-slack.bot_token"] input`, fakechat.PostingSlackToken)
	tab.Click(`[id="secret-slack.bot_token"] button`, "Save")
	tab.See(`[id="secret-slack.bot_token"] .badge`, "File")
	tab.Fill("#digest [name=time_zone]", "Europe/Paris")
	tab.Click("#digest button", "Save")
	r.await(func(all api.Integrations) bool { return all.Digest.TimeZone == "Europe/Paris" })
	assert.NotContains(t, tab.Eval(`() => document.body.outerHTML + [...document.querySelectorAll("input")].map(i => i.value)`), "canary")

	r.receiver.Answer(fakechat.Webhook, refuse(http.StatusGone, ""))
	m := r.end("doomed <b>bold</b>")
	tab.See("#undelivered td", "doomed <b>bold</b>")
	tab.See("#undelivered td", "410 Gone")
	tab.Inspect("integrations")
	tab.Go("/")
	tab.Click("#undelivered a", "resend")
	tab.See("h1", "Integrations")
	tab.Settle()
	r.receiver.Answer(fakechat.Webhook, nil)
	tab.Click("#undelivered button", "Resend")
	tab.See("#deliveries .badge", "Sent")
	tab.Gone("#undelivered", "")
	r.post(fakechat.Webhook, m.ID)

	tab.Eval(`() => { window.confirm = () => true }`)
	tab.Click("#channels button", "Remove")
	tab.See("#channels .empty", "Add a channel")
}
