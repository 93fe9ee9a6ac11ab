package chat_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/e2e/browser"
	"bdx/e2e/fakechat"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestSavingASecretOpensTheListener(t *testing.T) {
	r := prepare(t, slackRequests)
	r.Env = append(r.Env, r.app.Env()[0]) // the address, without the secret
	require.NoError(t, r.Start())
	_, err := http.Get(r.InboundURL + "/echo/health")
	require.Error(t, err)

	saved := r.HTTP(t, http.MethodPut, "/api/console/secrets/slack.signing_secret", `{"value":"`+fakechat.SlackSigningSecret+`"}`)
	require.Equal(t, http.StatusOK, saved.Status, saved.Body)
	r.listening()
	r.expect("U1", "status", "/bdx link CODE")
}

func TestTheConsoleOffersToInstallTheDiscordBot(t *testing.T) {
	r := start(t, func(string) fakechat.App { return fakechat.NewDiscordApp("") })
	harness.Eventually(t, func() error {
		page := r.HTTP(t, http.MethodGet, "/console/integrations", "").Body
		if !strings.Contains(page, "/oauth2/authorize?client_id=42&amp;permissions=19456&amp;scope=bot") {
			return errors.New("the page has no install link")
		}
		return nil
	})
}

func TestLinkingInABrowser(t *testing.T) {
	r := start(t, slackRequests)
	r.Join(t, "ada", models.RoleAdmin)
	tab := browser.Open(t, r.URL)
	tab.Go("/account")
	tab.Fill("[name=name]", "ada")
	tab.Fill("[name=password]", harness.Password)
	tab.Click("button", "Sign in")

	tab.Click("#chat button", "Get a link code")
	line, err := tab.See("#chat-code-text", "-").Text()
	require.NoError(t, err)
	r.expect("U1", strings.TrimPrefix(line, "/bdx "), "You now act as ada")
	tab.See("#chat td", "name of U1")
	tab.Inspect("account-chat")
	tab.Click("#chat tr button", "Unlink")
	tab.Gone("#chat td", "name of U1")
	r.expect("U1", "status", "/bdx link CODE")

	tab.Go("/console/integrations")
	tab.See("#inbound .success", "Secret set")
	tab.Inspect("integrations-inbound")
}
