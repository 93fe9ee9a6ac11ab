package ladder

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/browser"
	"bdx/e2e/fakedevin"
	"bdx/e2e/harness"
	"bdx/models"
)

func (r *rig) open(name string, role models.Role, path string) *browser.Tab {
	tab, cookie := browser.Open(r.T, r.URL), r.Join(r.T, name, role).Cookie
	require.NoError(r, tab.Page.SetCookies([]*proto.NetworkCookieParam{{Name: cookie.Name, Value: cookie.Value, URL: r.URL}}))
	tab.Go(path)
	return tab
}

func typeText(tab *browser.Tab, text string) {
	for _, char := range text {
		tab.Press(input.Key(char))
	}
}

func (r *rig) chord(tab *browser.Tab, held, key input.Key) {
	require.NoError(r, tab.Page.KeyActions().Press(held).Type(key).Do())
}

// saved waits until a page's bullets are stored as the given lines.
func (r *rig) saved(page string, lines ...string) {
	r.Helper()
	var got []string
	err := harness.Until(func() error {
		_, outline, _ := strings.Cut(r.CLI(r.T, "pages", "show", page), "\n")
		if got = strings.Split(strings.TrimSpace(outline), "\n"); !slices.Equal(got, lines) {
			return assert.AnError
		}
		return nil
	})
	require.NoError(r, err, "want %q\ngot  %q", lines, got)
}

func TestTheEditor(t *testing.T) {
	r := prepare(t).started()
	tab := r.open("mel", models.RoleMember, "/pages")
	tab.Click("button", "New page")
	tab.Fill("#new-page input", "Plans/Autumn")
	tab.Press(input.Enter)
	tab.See("h1", "plans/autumn")
	tab.Settle()

	tab.Click("#add-bullet", "")
	typeText(tab, "<b>cart</b>\r\t[ ] tax\rfees\r")
	r.chord(tab, input.ShiftLeft, input.Tab)
	tab.Press(input.Backspace)
	typeText(tab, "shipit")
	tab.Press(input.ArrowLeft, input.ArrowLeft, input.Enter)
	r.saved("plans/autumn", "- <b>cart</b>", "  - [ ] tax", "  - [ ] fees", "- ship", "- it")

	tab.Press(input.ArrowUp, input.ArrowUp)
	r.chord(tab, input.AltLeft, input.ArrowUp)
	r.chord(tab, input.ControlLeft, input.Enter)
	r.saved("plans/autumn", "- <b>cart</b>", "  - [x] fees", "  - [ ] tax", "- ship", "- it")
	tab.See("#saving", "Saved")

	// Someone else changes the bullet that is being typed in.
	tab.Click(".bullet:last-child .line", "")
	typeText(tab, " all")
	r.saved("plans/autumn", "- <b>cart</b>", "  - [x] fees", "  - [ ] tax", "- ship", "- it all")
	last := r.bullets("plans/autumn", models.TextBullet)[4]
	_, err := r.Client.EditPage(t.Context(), "plans/autumn", models.Edit{Op: models.EditText, Bullet: last.ID, Version: last.Version, Text: "theirs"})
	require.NoError(t, err)
	typeText(tab, "!")
	tab.See(".bullet.is-conflict", "Conflict")
	r.saved("plans/autumn", "- <b>cart</b>", "  - [x] fees", "  - [ ] tax", "- ship", "- theirs", "- (conflict) it all!")
	tab.Until(`() => [...document.querySelectorAll(".line")].map(l => l.value).join() === "<b>cart</b>,fees,tax,ship,theirs,it all!"`)
	tab.Inspect("outline")

	// What is typed while bdx is down is saved when it is back.
	tab.Expect("net::ERR")
	r.Kill9()
	tab.Click(".bullet:first-child .line", "")
	typeText(tab, "s")
	tab.See("#saving", "Not saved yet")
	r.started()
	tab.Click(".bullet.is-conflict [data-delete]", "")
	r.saved("plans/autumn", "- <b>cart</b>s", "  - [x] fees", "  - [ ] tax", "- ship", "- theirs")
	tab.Click("a", "Version")
	tab.See("tr", "it all!")
	tab.Inspect("history")
}

func TestEachRungInABrowser(t *testing.T) {
	devin := fakedevin.Start(t, func(s *fakedevin.Session, _ string) {
		s.Say("Done.")
		s.OpenPullRequest(harness.RepositoryURL + "/pull/7")
		s.Set("running", "finished")
	})
	r := prepare(t, devin.Env()...).withLedger().started()
	r.CLI(t, "pages", "add", page, "Mend the cart")
	tab := r.open("ada", models.RoleAdmin, "/pages/"+page)
	approve := func(tool models.ToolName) {
		tab.See(".need", string(tool))
		tab.Click(".need button", "Approve")
		tab.Gone(".need", string(tool))
	}
	choose := func(tool models.ToolName) {
		tab.Click(".bullet.is-text [data-dialog]", "")
		tab.Click("dialog summary", string(tool))
	}
	call := func(tool models.ToolName) {
		choose(tool)
		tab.Click("dialog button.primary", "")
		approve(tool)
	}

	call(models.ToolTaskCreate)
	tab.Click(".bullet.is-issue > input", "")
	issueID := r.bullets(page, models.IssueBullet)[0].Props.Code.ID
	r.awaitBox(issueID, models.Ticked)
	assert.Equal(t, "closed", r.issues()[issueID])

	call(models.ToolClaudePrefill)
	tab.See(".bullet.is-terminal .xterm-rows", "cart")
	assert.Empty(t, r.starts())
	tab.Click(".bullet.is-terminal .xterm-screen", "")
	tab.Press(input.Enter)
	tab.See(".bullet.is-terminal .xterm-rows", "The cart is mended.")
	tab.Inspect("page-terminal")
	r.killTerminals()

	call(models.ToolClaudeRun)
	tab.See(".bullet.is-card", "The cart is mended.")

	tab.Click("button", "Link to code")
	tab.Fill(`[name="git.repo"]`, harness.RepositoryURL)
	tab.Press(input.Enter)
	tab.See(".facts", harness.RepositoryURL)
	call(models.ToolDevinRun)
	tab.See(".bullet.is-card a", "/pull/7")
	tab.Inspect("page")

	choose(models.ToolCodingTask)
	require.NoError(t, tab.See("dialog select", "").Select([]string{"run"}, true, "text"))
	tab.Inspect("tools")
	tab.Click("dialog button.primary", "")
	tab.See(".need", string(models.ToolTaskCreate)) // which moves the list down
	tab.Click("#calls a.cover", "coding-task")
	tab.See("#call-state", "Needs approval")
	tab.Settle()
	approve(models.ToolTaskCreate)
	tab.See(".need", "no sandbox")
	tab.Inspect("run-tree")
	approve(models.ToolClaudeRun)
	tab.See("#call-state", "Succeeded")
	tab.Click(".run-tree a", "code/")
	tab.See(".bullet.is-output", "The cart is mended.")
	tab.Go("/pages")
	tab.Inspect("pages")
	tab.Go("/calls")
	tab.Inspect("calls")
}
