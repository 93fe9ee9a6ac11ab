package plugins_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
)

func TestOnlyTheReviewedBytesAreInstalled(t *testing.T) {
	r := start(t, slack)
	dir := r.example("forecast")
	review := r.CLI(t, "plugins", "inspect", dir)
	require.Contains(t, review, "adds the panel forecast")

	asked := r.ask(dir)
	_, hash, found := strings.Cut(asked.Approval.Detail, "sha256 ")
	require.True(t, found, asked.Approval.Detail)
	require.Contains(t, review, hash[:64])
	require.Equal(t, models.Cancelled, r.decide("deny", asked).Status)

	asked = r.ask(dir)
	page, err := os.ReadFile(filepath.Join(dir, "forecast.html"))
	require.NoError(t, err)
	r.write(dir, "forecast.html", strings.Replace(string(page), "30", "31", 1))
	require.Contains(t, r.decide("approve", asked).Error, "ask for a fresh review")

	asked = r.ask(dir)
	outside := filepath.Join(t.TempDir(), "forecast.html")
	require.NoError(t, os.Rename(filepath.Join(dir, "forecast.html"), outside))
	require.NoError(t, os.Symlink(outside, filepath.Join(dir, "forecast.html")))
	require.Contains(t, r.decide("approve", asked).Error, "a link that leaves the folder")
	require.Contains(t, r.CLI(t, "plugins"), "No plugin is installed")
}

func TestAnEnabledPluginKeepsItsDependencies(t *testing.T) {
	r := start(t, slack)
	top := r.example("forecast")
	r.write(top, "plugin.yaml", "{name: top, version: 1, dependencies: [forecast], artifacts: [{kind: panel, name: top, file: forecast.html}]}")
	require.Contains(t, r.decide("approve", r.ask(top)).Error, "installed and enabled first: forecast")
	r.install(r.example("forecast"))
	r.install(top)

	require.Contains(t, r.refuses("plugins", "remove", "forecast"), "disable them first: top")
	require.Contains(t, r.refuses("plugins", "disable", "forecast"), "disable them first: top")
	r.CLI(t, "plugins", "disable", "top")
	r.CLI(t, "plugins", "remove", "Forecast")
	require.Contains(t, r.refuses("plugins", "enable", "top"), "installed and enabled first: forecast")
	require.Contains(t, r.CLI(t, "plugins"), "top 1, disabled")
	require.Contains(t, r.CLI(t, "audit"), "plugin.remove")
}
