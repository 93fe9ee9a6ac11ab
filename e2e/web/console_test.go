package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
)

func TestConsole(t *testing.T) {
	site := prepare(t)
	dir, err := harness.WriteProject(t.TempDir(), 1)
	require.NoError(t, err)
	site.Args, site.Env = []string{dir}, append(site.Env, "BDX_DISPATCH_PROVIDER=webhook")
	require.NoError(t, site.Start())
	tab := signIn(t, site, "/console")
	tab.See("#providers", "Inactive")
	tab.See("#providers", "BDX_DISPATCH_WEBHOOK_")

	tab.Click("#project-shop label", "Tackle")
	tab.See(".toast", "Saved")
	tab.Expect("status of 400")
	tab.Click("#tackle-map-shop button", "Set")
	tab.Fill("dialog [name=url]", "shop")
	tab.Click("dialog button", "Save")
	tab.See("dialog .form-error", "must look like")
	tab.Fill("dialog [name=url]", harness.RepositoryURL)
	tab.Click("dialog button", "Save")
	tab.See("#tackle-map-shop", "From the console")
	tab.Inspect("console")

	console, err := site.Client.Console(t.Context())
	require.NoError(t, err)
	assert.Equal(t, models.Allow{File: true}, console.Projects[0].Allow)
	assert.Equal(t, harness.RepositoryURL, console.Projects[0].Tackle.URL)
	tab.Click("#tackle-map-shop button", "Clear")
	tab.See("#tackle-map-shop", "None")
}
