// Package web_test drives the web app in Chromium.
package web_test

import (
	"fmt"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/require"

	"bdx/e2e/browser"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/e2e/testenv"
	"bdx/models"
)

func TestMain(m *testing.M) { harness.Main(m) }

const board = "/projects/" + harness.Project

func prepare(t *testing.T) harness.Site {
	t.Parallel()
	testenv.Program(t, "chromium")
	return harness.Prepare(t)
}

// shop is a project of open issues whose missions go to a runner.
type shop struct {
	harness.Site
	dir    string
	runner *fakerunner.Runner
}

func openShop(t *testing.T, issues int) shop {
	s := shop{Site: prepare(t), runner: fakerunner.Start(fakerunner.Options{})}
	t.Cleanup(s.runner.Close)
	var err error
	s.dir, err = harness.WriteProject(t.TempDir(), issues)
	require.NoError(t, err)
	s.Args, s.Env = []string{s.dir}, append(s.Env, harness.WebhookEnv(s.runner, harness.Project)...)
	require.NoError(t, s.Start())
	return s
}

// run waits for the runner's nth run, counting from 1.
func (s shop) run(t *testing.T, n int) *fakerunner.Run {
	harness.Eventually(t, func() error {
		if got := len(s.runner.Runs()); got < n {
			return fmt.Errorf("the runner has %d runs", got)
		}
		return nil
	})
	return s.runner.Runs()[n-1]
}

// signIn asks for a page as a stranger, and reaches it as an admin.
func signIn(t *testing.T, site harness.Site, path string) *browser.Tab {
	site.Join(t, "ada", models.RoleAdmin)
	tab := browser.Open(t, site.URL)
	tab.Go(path)
	tab.Fill("[name=name]", "ada")
	tab.Fill("[name=password]", harness.Password)
	tab.Press(input.Enter)
	tab.Until(`path => location.pathname === path`, path)
	tab.Settle()
	return tab
}

func focus(tab *browser.Tab, selector string) {
	tab.Eval(`selector => document.querySelector(selector).focus()`, selector)
}
