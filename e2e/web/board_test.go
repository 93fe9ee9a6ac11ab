package web_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/google/renameio/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/browser"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func dragByMouse(tab *browser.Tab, from, to string) {
	start, end := tab.Reach(from, ""), tab.Reach(to, "")
	tab.Page.Mouse.MustMoveTo(start.X, start.Y).MustDown(proto.InputMouseButtonLeft).MustMoveTo(start.X+10, start.Y+10)
	tab.See(".lifted", "")
	tab.Page.Mouse.MustMoveTo(end.X, end.Y).MustUp(proto.InputMouseButtonLeft)
	tab.Gone(".lifted", "")
}

// editIssue overrides JSON fields of the shop's nth issue, as an agent would.
func (s shop) editIssue(t *testing.T, n int, fields string) {
	path := filepath.Join(s.dir, ".beads", "issues.jsonl")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	lines := strings.Split(string(text), "\n")
	lines[n-1] = strings.TrimSuffix(lines[n-1], "}") + "," + fields + "}"
	require.NoError(t, renameio.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
}

func TestDragAndConfirm(t *testing.T) {
	s := openShop(t, 6)
	s.editIssue(t, 5, `"status":"pinned"`)
	s.editIssue(t, 6, `"status":"in_review"`)
	tab := signIn(t, s.Site, board)
	tab.Look(browser.Screen{Width: 1900, Height: 900}, browser.Light)
	tab.See("#column-in_review", "Task 6")

	t.Log("its own column and pinned take no drop; another asks first")
	dragByMouse(tab, "#issue-shop-1", "#column-open")
	dragByMouse(tab, "#issue-shop-1", "#column-pinned")
	dragByMouse(tab, "#issue-shop-1", "#column-closed")
	tab.See("dialog", "really done")
	assert.Equal(t, "1", tab.Eval(`() => performance.getEntriesByType("resource").filter(r => r.name.includes("/tackle?")).length`))
	assert.Empty(t, s.runner.Runs())
	tab.Click("dialog button", "Confirm")
	assert.Contains(t, s.run(t, 1).Prompt, "status to be closed")

	t.Log("the card shows its mission, and moves only with the ledger, and not during a drag")
	tab.See("#column-open #issue-shop-1", "Running")
	focus(tab, "#issue-shop-2 a")
	tab.Press(input.Space, input.ArrowRight)
	s.editIssue(t, 1, `"status":"closed"`)
	tab.Until(`async () => (await (await fetch("/api/projects/shop/issues/shop-1")).json()).issue.status === "closed"`)
	tab.See("#column-in_progress.over", "")
	tab.See("#column-open", "Task 1")
	tab.Press(input.Space)
	tab.See("dialog", "claim this issue")
	tab.See("#column-closed", "Task 1")
	tab.Press(input.Enter)
	assert.Contains(t, s.run(t, 2).Prompt, "bd update shop-2 --claim")
	tab.Gone("dialog", "")

	t.Log("a finger drags by the grip")
	tab.Look(browser.Phone, browser.Light)
	grip := tab.Reach("#issue-shop-3 .grip", "")
	finger := &proto.InputTouchPoint{X: grip.X, Y: grip.Y}
	tab.Page.Touch.MustStart(finger)
	tab.Page.Touch.MustMove(&proto.InputTouchPoint{X: grip.X + 30, Y: grip.Y})
	tab.Page.Touch.MustMove(&proto.InputTouchPoint{X: 330, Y: grip.Y})
	tab.See("#column-in_progress.over", "")
	tab.Page.Touch.MustEnd()
	tab.See("dialog", "Tackle shop-3")
	tab.Inspect("confirm")

	t.Log("an open dialog follows arming, and says why Confirm is off")
	s.CLI(t, "disarm")
	tab.See("dialog #refusal", "disarmed")
	tab.See("dialog button:disabled", "Confirm")
	s.CLI(t, "arm")
	tab.Click("dialog button:enabled", "Confirm")
	assert.Contains(t, s.run(t, 3).Prompt, "shop-3")
	tab.Gone("dialog", "")

	t.Log("a press on the grip and then on a column needs no drag")
	tab.Click("#issue-shop-4 .grip", "")
	tab.Click("#column-deferred", "")
	tab.See("dialog", "park this issue")
}

func TestFileFollowUpAndRestart(t *testing.T) {
	s := openShop(t, 60)
	tab := signIn(t, s.Site, board)
	tab.Expect("net::ERR_")
	tab.Expect("status of 400")

	t.Log("nothing is cut off without a way to the rest")
	tab.Click("#column-open a", "See all 60")
	tab.See(".pager", "1–50 of 60")
	tab.Settle()
	tab.Press('/', '4', '2')
	tab.Gone(".rows li", "Task 1")
	tab.See(".rows li", "Task 42")

	t.Log("a refusal keeps what was typed, and a double click files once")
	tab.Go(board)
	tab.Click("#column-blocked button", "+ New")
	tab.Fill("dialog [name=notes]", "The till rounds down")
	tab.Fill("dialog [name=labels]", "no!")
	tab.Click("dialog button", "File issue")
	tab.See("dialog .form-error", "label")
	tab.Fill("dialog [name=labels]", "till, money")
	tab.Inspect("file")
	tab.See("dialog button", "File issue").MustHover()
	for clicks := range 2 {
		require.NoError(t, tab.Page.Mouse.Click(proto.InputMouseButtonLeft, clicks+1))
	}
	filing := s.run(t, 1)
	for _, want := range []string{"The till rounds down", "--status=blocked", "till,money"} {
		assert.Contains(t, filing.Prompt, want)
	}
	tab.Gone("dialog", "")
	tab.Press('g', 'm')
	tab.See("h1", "Missions 1")
	tab.Click(".rows a", "The till")
	tab.See("#follow-up:disabled", "")
	filing.Finish(fakerunner.Result{Summary: "Filed it.", PRURL: harness.RepositoryURL + "/pull/7"})
	tab.See("#transcript", "Filed it.")
	tab.See(`aside a[href$="/pull/7"]`, "Pull request")

	t.Log("a restart loses neither a draft nor what happened meanwhile")
	tab.Fill("#follow-up", "Add an example")
	s.Kill9()
	tab.See("#offline", "Reconnecting")
	require.NoError(t, s.Start())
	other := s.Dispatch(t, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(1)})
	s.run(t, 2).Finish(fakerunner.Result{Status: "failed", Error: "Out of disk"})
	tab.Gone("#offline", "")
	tab.Until(`() => document.title.startsWith("(1)")`)
	assert.Equal(t, "follow-up: Add an example", tab.Eval(`() => document.activeElement.id + ": " + document.activeElement.value`))
	tab.Click("#composer button", "Send")
	reply := s.run(t, 3)
	assert.Contains(t, reply.Prompt, "Add an example")
	tab.Until(`() => document.querySelector("#follow-up").value === ""`)

	t.Log("disarming hides File and Tackle, and leaves Cancel")
	mission := tab.Eval(`() => location.pathname`)
	tab.Go("/console")
	tab.Click("button", "Disarm")
	tab.See("#nav", "disarmed")
	tab.Go(board)
	tab.Gone("main button", "File")
	tab.Go(mission)
	tab.Click("#cancel button", "Cancel")
	tab.See("#mission-state", "Cancelled")
	assert.True(t, reply.Cancelled())
	tab.See("#composer", "disarmed")

	t.Log("a failure stays until it is dismissed, which lasts")
	tab.Go("/")
	tab.Click("#need-"+other.ID+" button", "Dismiss")
	tab.See("#needs", "Nothing needs you")
	require.NoError(t, s.Restart())
	tab.Go("/")
	tab.See("#needs", "Nothing needs you")
	assert.Len(t, s.runner.Runs(), 3)
}
