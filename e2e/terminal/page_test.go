package terminal

import (
	"path"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/browser"
	"bdx/models"
)

const (
	attached = `bdx-terminal[data-state="attached"]`
	rows     = ".xterm-rows"
)

func (r rig) browse() *browser.Tab {
	tab := browser.Open(r.T, r.URL)
	cookie := r.Join(r.T, "ada", models.RoleAdmin).Cookie
	require.NoError(r, tab.Page.SetCookies([]*proto.NetworkCookieParam{{Name: cookie.Name, Value: cookie.Value, URL: r.URL}}))
	return tab
}

func (r rig) enter(tab *browser.Tab, line string) {
	tab.Click(attached, "")
	require.NoError(r, tab.Page.InsertText(line))
	tab.Press(input.Enter)
}

// The tab fails the test on any error it logs, those of the content security policy included.
func TestAShellInTheBrowser(t *testing.T) {
	r := start(t, "SHELL=/bin/bash")
	tab := r.browse()
	tab.Go("/terminals")
	tab.Fill("[name=dir]", r.Home)
	tab.Click("button", "Open a shell")
	tab.See(".detail", "An interactive shell")
	r.killLater(path.Base(tab.Eval(`() => location.pathname`)))
	assert.Equal(t, "false", tab.Eval(`() => performance.getEntriesByType("resource").some((e) => e.name.includes("xterm"))`))
	tab.Click("button", "Approve")

	r.enter(tab, `printf '\e[32mgreen%s \e[38;2;255;200;100mamber%s\e[0m <b>text</b>\n' 1 2`)
	tab.See(rows, "green1 amber2 <b>text</b>")
	tab.Until(`() => {
		const colour = (text) => getComputedStyle([...document.querySelectorAll(".xterm-rows span")].find((s) => s.textContent.trim() === text)).color;
		return colour("green1") === "rgb(78, 154, 6)" && colour("amber2") === "rgb(255, 200, 100)";
	}`)
	r.enter(tab, "echo size=$(stty size)")
	tab.See(rows, "size="+tab.Eval(`() => document.querySelector(".xterm-rows").children.length`)+" ")
	tab.Inspect("terminal")

	tab.Expect("ERR_")
	tab.Expect("WebSocket connection")
	r.Kill9()
	tab.See(`bdx-terminal[data-state="away"]`, "")
	require.NoError(t, r.Start())
	r.enter(tab, "echo back$((1+1))")
	tab.See(rows, "back2")
	assert.Equal(t, "1", tab.Eval(`() => document.querySelector(".xterm-rows").textContent.split("green1").length - 1`))

	tab.Click("button", "Kill")
	tab.See("[role=status]", "It was killed by ada.")
	tab.Click("button", "Respawn")
	tab.Click("button", "Approve")
	r.enter(tab, "echo again$((1+1))")
	tab.See(rows, "again2")
	tab.Gone(rows, "back2")
	tab.Go("/terminals")
	tab.Inspect("terminals")
}

func TestThePageAnswersDuringAFlood(t *testing.T) {
	r := start(t)
	tab := r.browse()
	tab.Go("/terminals/" + r.shell("", r.Home).ID)
	r.enter(tab, "yes $(seq 30) | head -c 100000000; yes more$((1+1))")
	tab.See(rows, "more2")
	// The flood has no end, so only a page that still takes keys can stop it.
	require.NoError(t, tab.Page.KeyActions().Press(input.ControlLeft).Type('c').Do())
	r.enter(tab, "echo calm$((1+1))")
	tab.See(rows, "calm2")
}
