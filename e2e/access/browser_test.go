package access_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/browser"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestPeopleAndTokensInABrowser(t *testing.T) {
	t.Parallel()
	site := start(t)
	tab := browser.Open(t, site.URL)
	for _, status := range []string{"401", "403", "404", "409"} {
		tab.Expect("status of " + status)
	}
	submit := func(name, password, button string) {
		tab.Fill("[name=name]", name)
		tab.Fill("[name=password]", password)
		tab.Click("button", button)
	}
	agree := func() { tab.Eval(`() => { window.confirm = () => true }`) }

	// The first admin joins by the link that the server printed.
	setup := printedLink(t, site)
	tab.Go(setup)
	tab.See("p", "first admin")
	tab.Inspect("welcome")
	submit("admin", harness.Password, "Continue")
	tab.Expect("status of 400")
	tab.See(".form-error", "reserved")
	submit("ada", harness.Password, "Continue")
	tab.See("nav a", "ada")
	assert.NotContains(t, tab.Eval(`() => document.cookie`), "bdx_session")
	tab.Go(setup)
	tab.See("#problem", "already used")

	// A token works until it is revoked, and is shown once.
	tab.Go("/console/tokens")
	tab.Fill("[name=name]", "ci")
	tab.Click("button", "Mint a token")
	token := tab.See("#mint-result", "bdx_").MustText()
	withToken := func() int {
		return site.HTTP(t, http.MethodGet, "/api/status", "", "Authorization", "Bearer "+token).Status
	}
	assert.Equal(t, http.StatusOK, withToken())
	tab.See("td", "by ada")
	tab.Inspect("tokens")
	assert.NotContains(t, site.HTTP(t, http.MethodGet, "/console/tokens", "").Body, token)
	agree()
	tab.Click("button", "Revoke")
	tab.See(".empty", "No tokens")
	assert.Equal(t, http.StatusUnauthorized, withToken())

	tab.Go("/console/users")
	tab.Click("button", "Make an invitation")
	invitation := tab.See("#invite-result", "/welcome#").MustText()
	tab.See("button", "Withdraw")
	tab.Inspect("people")
	agree()
	tab.Click("button", "Remove")
	tab.See(".toast", "last admin")
	tab.Go("/console/audit")
	tab.See("td", "token.revoke")
	tab.Inspect("audit")

	// A new password, and back to where she was going.
	const changed = "another long password"
	tab.Go("/account")
	tab.Inspect("account")
	tab.Fill("[name=current]", harness.Password)
	tab.Fill("[name=password]", changed)
	tab.Click("button", "Change password")
	tab.See(".toast", "Password changed")
	tab.Click("button", "Sign out")
	tab.See("h1", "Sign in")
	tab.Go("/console/audit")
	submit("ada", harness.Password, "Sign in")
	tab.See(".form-error", "wrong")
	tab.Inspect("sign-in")
	submit("ada", changed, "Sign in")
	tab.See("td", "user.password")

	// A member has no console, and their open tab signs out when they are removed.
	tab.Go(invitation)
	tab.See("p", "join as a member")
	submit("mel", harness.Password, "Continue")
	tab.See("nav a", "mel")
	tab.Go("/console/users")
	tab.See("[data-failure]", "Only an admin")
	tab.Go("/account")
	site.CLI(t, "users", "remove", "mel")
	tab.See("h1", "Sign in")

	// The way back in.
	tab.Go(linkPattern.FindString(site.CLI(t, "signin")))
	tab.Fill("[name=password]", harness.Password)
	tab.Click("button", "Continue")
	tab.See("nav a", "ada")
}

func TestDemoLinkSignsStraightIn(t *testing.T) {
	t.Parallel()
	site := harness.Prepare(t)
	tab := browser.Open(t, site.URL)
	site.Args = []string{"--demo"}
	require.NoError(t, site.Start())
	tab.Go(printedLink(t, site))
	tab.See("nav a", "demo")
	tab.See("nav a", "Console")
}

func TestAdminUsesTemporalAndIsAudited(t *testing.T) {
	t.Parallel()
	runner := fakerunner.Start(fakerunner.Options{})
	t.Cleanup(runner.Close)
	site := start(t, harness.WebhookEnv(runner, harness.Project)...)
	site.Join(t, "ada", models.RoleAdmin)
	m := site.Dispatch(t, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(1)})
	site.Await(t, m, models.Running)

	tab := browser.Open(t, site.URL)
	tab.Expect("/favicon.ico") // which the browser asks for, as the UI names no icon at first
	tab.Go("/temporal/namespaces/default/workflows/" + m.ID)
	tab.Fill("[name=name]", "ada")
	tab.Fill("[name=password]", harness.Password)
	tab.Click("button", "Sign in")
	tab.Click("button", "Request Cancellation")
	tab.Click("dialog button", "Confirm")
	site.Await(t, m, models.Cancelled)
	assert.Regexp(t, models.Operator.Name+` +mission.cancel +`+m.ID, site.CLI(t, "audit"))
}
