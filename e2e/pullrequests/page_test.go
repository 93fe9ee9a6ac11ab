package pullrequests_test

import (
	"net/http"
	"testing"

	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"

	"bdx/e2e/browser"
	"bdx/e2e/fakeforge"
	"bdx/e2e/testenv"
	"bdx/models"
)

func TestFromApprovalToMergeInABrowser(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "chromium")
	r := withExport(t, fakeforge.GitHub, fastPolling, "BDX_AGENTS_SANDBOX=false", "BDX_OS_EXEC=1")
	tab := browser.Open(t, r.URL)
	cookie := r.Join(t, "ada", models.RoleAdmin).Cookie
	require.NoError(t, tab.Page.SetCookies([]*proto.NetworkCookieParam{{Name: cookie.Name, Value: cookie.Value, URL: r.URL}}))
	r.forge.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		http.Error(w, "down for repairs", http.StatusServiceUnavailable)
		return true
	})

	tab.Go("/ready")
	tab.Inspect("ready")
	tab.Click(".rows button", "Tackle")
	tab.See("dialog", "with no sandbox")
	tab.See("dialog", "open a pull request")
	tab.Inspect("confirm")
	tab.Click("dialog button", "Confirm")
	tab.See(".need", "Exactly this will run")
	tab.Settle()
	tab.Inspect("approval")
	tab.Click("button", "Approve")
	tab.See(".notice", "could not be pushed")
	tab.Inspect("push-failed")

	r.forge.Intercept(nil)
	tab.See("aside a[href='"+r.forge.Page(1)+"']", "Pull request")
	tab.Gone(".notice", "could not be pushed")
	tab.Click(".tabs a", "Changes")
	tab.See(".diff .added", "work")
	tab.Settle()
	tab.Inspect("local-diff")
	tab.Click(".tabs a", "Transcript")
	r.forge.Merge(1)
	tab.See("aside", "Merged")
	tab.See(".notice", "bd close "+r.issue)
	tab.Gone(".notice", "bd close "+r.issue+".")
	tab.Inspect("merged")
}
