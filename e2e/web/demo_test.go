package web_test

import (
	"errors"
	"regexp"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/providers/demo"
	"bdx/e2e/browser"
	"bdx/e2e/harness"
)

var signInLink = regexp.MustCompile(`http://\S+/welcome#\S+`)

func TestTheDemo(t *testing.T) {
	site := prepare(t)
	site.Args = []string{"--demo"}
	require.NoError(t, site.Start())
	harness.Eventually(t, func() error {
		if !signInLink.MatchString(site.Log()) {
			return errors.New("the demo has printed no link")
		}
		return nil
	})
	tab := browser.Open(t, site.URL)
	tab.Go(signInLink.FindString(site.Log()))
	tab.See("#needs", "Should those stay in cups")
	tab.See("#needs", "scripted to fail")
	tab.See("#running", "Screen readers")
	tab.Inspect("demo-home")
	tab.Go("/projects/" + demo.ProjectName)
	tab.See("#issue-"+demo.AskedIssue, "Question")
	tab.Inspect("demo-board")

	t.Log("the palette finds an issue, and its diff takes a comment")
	tab.Page.KeyActions().Press(input.ControlLeft).Type('k').MustDo()
	tab.Fill("#palette input", "section head")
	tab.See("#palette [aria-selected=true]", demo.DiffIssue)
	tab.Inspect("demo-palette")
	tab.Press(input.Enter)
	tab.Click("#missions a", "Imported recipes")
	tab.See("aside", "$0.42")
	tab.Settle()
	tab.Inspect("demo-mission")
	workflow := tab.Eval(`() => document.querySelector("aside a[href^='/temporal']").pathname`)
	assert.Equal(t, 200, site.HTTP(t, "GET", workflow, "").Status)
	tab.Press('3')
	tab.See(".diff .added", "var section string")
	tab.Settle()
	tab.Inspect("demo-diff")
	tab.Click(".diff .added button", "8")
	tab.Fill("dialog textarea", "Call it heading")
	tab.Click("dialog button", "Send")
	asked := tab.See(".asked", "Call it heading").MustText()
	assert.Contains(t, asked, "recipe/parse.go, line 8")
	assert.Contains(t, asked, "var section string")

	t.Log("a Tackle streams to its end")
	tab.Go("/projects/" + demo.ProjectName + "/issues/" + demo.EasyIssue)
	tab.Inspect("demo-issue")
	tab.Press('a')
	tab.See("dialog", "Elaborate")
	tab.Inspect("demo-discuss")
	tab.Click("dialog label", "Elaborate")
	tab.Fill("dialog textarea", "A draft")
	site.CLI(t, "disarm")
	tab.See("dialog #refusal", "disarmed")
	site.CLI(t, "arm")
	tab.Gone("dialog #refusal", "")
	tab.Press(input.Escape)
	tab.Until(`() => !document.querySelector("dialog[data-source]")`)
	tab.Click("button", "Agent")
	tab.See("dialog", "Elaborate")
	assert.Equal(t, "elaborate: A draft", tab.Eval(`() => ["[name=intent]:checked", "[name=message]"].map(s => document.querySelector(s).value).join(": ")`))
	tab.Press(input.Escape)
	tab.Gone("dialog", "")
	tab.Press('t')
	tab.See("dialog", "Confirm")
	tab.Press(input.Enter)
	tab.See(".call", "bd_claim")
	tab.See("#mission-state", "Succeeded")
	assert.Equal(t, "1", tab.Eval(`() => [...document.querySelectorAll(".call")].filter(c => c.innerText === "bd_claim").length`))

	t.Log("an answer and a retry each clear their need, and the new failure is notified")
	tab.Go("/")
	tab.Eval(`() => {
		document.hasFocus = () => false;
		window.Notification = class { static permission = "granted"; constructor(_, {body}) { window.notified = body } };
	}`)
	failure := "#" + tab.Eval(`() => document.querySelector("[id^=retry-]").closest("article").id`)
	tab.Fill(".answer input", "Millilitres")
	tab.Press(input.Enter)
	tab.Gone("#needs", "stay in cups")
	tab.Click(failure+" button", "Retry")
	tab.Gone(failure, "")
	tab.Until(`() => window.notified === "Failed: Export all my data"`)

	tab.Press('?')
	tab.See("#keys", "Go to Missions")
	tab.Inspect("demo-keys")
	tab.Go("/missions")
	tab.Inspect("demo-missions")
	tab.Click(".rows a", "Screen readers")
	tab.See("#progress", "Working")
	tab.Inspect("demo-live")
}
