// Package browser drives Chromium against a site under test. A test fails if
// its page logs an error, which includes breaking the content security policy.
package browser

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"

	"bdx/e2e/testenv"
)

// Tab is a browser's one tab. Its methods fail the test.
type Tab struct {
	// Page is for what the methods do not cover.
	Page *rod.Page

	t      testing.TB
	origin string

	mu       sync.Mutex
	logged   []string
	expected []string
}

// Open starts a browser with a fresh profile, for the site at origin.
func Open(t testing.TB, origin string) *Tab {
	t.Helper()
	chromium := launcher.New().Bin(testenv.Program(t, "chromium")).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update")
	address, err := chromium.Launch()
	require.NoError(t, err)
	t.Cleanup(func() {
		chromium.Kill()
		chromium.Cleanup()
	})
	b := rod.New().ControlURL(address).NoDefaultDevice()
	require.NoError(t, b.Connect())
	page, err := b.Page(proto.TargetCreateTarget{})
	require.NoError(t, err)

	tab := &Tab{Page: page, t: t, origin: origin}
	go page.EachEvent(
		func(e *proto.RuntimeExceptionThrown) { tab.log(e.ExceptionDetails.Exception.Description) },
		func(e *proto.RuntimeConsoleAPICalled) {
			if e.Type == proto.RuntimeConsoleAPICalledTypeError {
				tab.log(fmt.Sprint(e.Args[0].Value, e.Args[0].Description))
			}
		},
		func(e *proto.LogEntryAdded) {
			if e.Entry.Level == proto.LogLogEntryLevelError {
				tab.log(e.Entry.Text + " " + e.Entry.URL)
			}
		},
		func(*proto.PageJavascriptDialogOpening) {
			_ = proto.PageHandleJavaScriptDialog{Accept: true}.Call(page) // the tab may be closing
		},
	)()
	tab.Look(Desktop, Light)
	t.Cleanup(tab.report)
	return tab
}

// Expect lets the page log errors that contain text, such as "status of 403".
func (tab *Tab) Expect(text string) { tab.expected = append(tab.expected, text) }

func (tab *Tab) log(line string) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	tab.logged = append(tab.logged, line)
}

func (tab *Tab) report() {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	for _, line := range tab.logged {
		if !slices.ContainsFunc(tab.expected, func(text string) bool { return strings.Contains(line, text) }) {
			tab.t.Errorf("the page logged: %s", line)
		}
	}
}

func (tab *Tab) must(err error) {
	tab.t.Helper()
	require.NoError(tab.t, err)
}
