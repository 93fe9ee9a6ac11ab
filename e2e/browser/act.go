package browser

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"bdx/e2e/harness"
)

// Go opens a path of the site, or a whole address, and waits until it is live.
func (tab *Tab) Go(path string) {
	tab.t.Helper()
	if strings.HasPrefix(path, "/") {
		path = tab.origin + path
	}
	tab.must(tab.Page.Navigate(path))
	tab.Settle()
}

// Settle waits until the page has loaded and, if it has a stream, heard from it.
func (tab *Tab) Settle() {
	tab.t.Helper()
	tab.Until(`() => document.readyState === "complete" &&
		(!document.querySelector("[data-topics]") || "live" in document.documentElement.dataset)`)
}

// Until waits for a JavaScript function of args to return true.
func (tab *Tab) Until(js string, args ...any) {
	tab.t.Helper()
	err := harness.Until(func() error {
		res, err := tab.Page.Eval(js, args...)
		if err == nil && !res.Value.Bool() {
			err = fmt.Errorf("still false: %s %q", js, args)
		}
		return err
	})
	if err != nil {
		tab.t.Fatalf("%v\nthe page says:\n%.3000s", err, tab.Eval(`() => location.href + "\n" + document.body.innerText`))
	}
}

// Eval returns what a JavaScript function of args returns, as text.
func (tab *Tab) Eval(js string, args ...any) string {
	tab.t.Helper()
	res, err := tab.Page.Eval(js, args...)
	tab.must(err)
	return res.Value.String()
}

// find is the first visible element that matches a selector and contains a text.
const find = `[...document.querySelectorAll(selector)].find(e => e.checkVisibility() && e.innerText.includes(text))`

// See waits for a visible element that matches selector and contains text.
func (tab *Tab) See(selector, text string) *rod.Element {
	tab.t.Helper()
	tab.Until(`(selector, text) => !!`+find, selector, text)
	element, err := tab.Page.Timeout(harness.Patience).ElementByJS(rod.Eval(`(selector, text) => `+find+` ?? null`, selector, text))
	tab.must(err)
	return element
}

// Gone waits until no such element is visible.
func (tab *Tab) Gone(selector, text string) {
	tab.t.Helper()
	tab.Until(`(selector, text) => !`+find, selector, text)
}

// Reach waits until the element that See finds is enabled, uncovered and in no
// form that is still sending (which would ignore a click),
// scrolls to it, and returns its centre.
func (tab *Tab) Reach(selector, text string) (at proto.Point) {
	tab.t.Helper()
	tab.Until(`(selector, text) => {
		const element = `+find+`;
		if (!element || element.disabled || element.closest("form[aria-busy]")) return false;
		element.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = element.getClientRects()[0];
		window.reached = {x: box.x + box.width / 2, y: box.y + box.height / 2};
		return element.contains(document.elementFromPoint(reached.x, reached.y));
	}`, selector, text)
	tab.must(json.Unmarshal([]byte(tab.Eval(`() => JSON.stringify(reached)`)), &at))
	return at
}

// Click clicks the element that Reach finds.
func (tab *Tab) Click(selector, text string) {
	tab.t.Helper()
	tab.must(tab.Page.Mouse.MoveTo(tab.Reach(selector, text)))
	tab.must(tab.Page.Mouse.Click(proto.InputMouseButtonLeft, 1))
}

// Fill replaces the text of a field.
func (tab *Tab) Fill(selector, text string) {
	tab.t.Helper()
	field := tab.See(selector, "")
	tab.must(field.SelectAllText())
	tab.must(field.Input(text))
}

// Press presses and releases keys in turn: input.Enter, or a character such as 'a'.
func (tab *Tab) Press(keys ...input.Key) {
	tab.t.Helper()
	tab.must(tab.Page.Keyboard.Type(keys...))
}
