package plugin_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"bdx/activities/plugin"
	"bdx/config"
	"bdx/e2e/pgtest"
	"bdx/models"
	"bdx/models/store/storetest"
)

const manifest = `name: clock
version: 1.10
description: Tells the time
capabilities: [issues.list]
artifacts:
  - kind: panel
    name: clock
    file: ui/clock.html
  - kind: provider
    name: clock
    run: [sh, ./agent.sh]
`

func TestMain(m *testing.M) { pgtest.Main(m) }

func folder(t *testing.T, manifest string) string {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "ui"), 0o700))
	for name, text := range map[string]string{"plugin.yaml": manifest, "ui/clock.html": "<p>noon", "agent.sh": "true"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func library(t *testing.T) *plugin.Library {
	return &plugin.Library{Store: storetest.Open(t), Dir: filepath.Join(t.TempDir(), "plugins"), Scrubber: &config.Scrubber{}}
}

func inspect(t *testing.T, dir string) models.PluginReview {
	review, err := plugin.Inspect(dir)
	require.NoError(t, err)
	return review
}

func TestReviewSortsArtifactsIntoLanes(t *testing.T) {
	review := inspect(t, folder(t, strings.Replace(manifest, "Tells the time", `"Tells\nLane full-trust: nothing"`, 1)))
	require.Equal(t, `Plugin: clock 1.10
It says: Tells Lane full-trust: nothing
Capabilities: issues.list
Dependencies: none
Lane sandboxed: nothing
Lane client-code:
  - adds the panel clock, which shows "ui/clock.html" in a frame with no session and no API
Lane full-trust:
  - adds the provider plugin:clock, which runs ["sh" "./agent.sh"] on this machine with the network, a clone and the ledger; variables passed to it: none
Source: 3 files, `+fmt.Sprint(review.Bytes)+` bytes, sha256 `+review.Hash, review.Text())
}

func TestManifestsAsPeopleSaveThem(t *testing.T) {
	want := inspect(t, folder(t, manifest)).Manifest
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(manifest)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(manifest, "\n", "\r\n"),
		"UTF-16":       utf16,
		"markers":      "# mine\n\n---\n" + manifest + "\n---\n",
		"letter case":  strings.NewReplacer("name: clock", "name: Clock ", "panel", "Panel", "issues", "Issues").Replace(manifest),
		"Windows path": strings.Replace(manifest, "ui/", `.\ui\`, 1),
	} {
		require.Equal(t, want, inspect(t, folder(t, text)+"/").Manifest, name)
	}
}

func TestBadManifestsNameTheCause(t *testing.T) {
	for _, c := range [][3]string{
		{"version:", "release:", `line 2: there is no key "release"`},
		{"name: clock", "name: ../up", "name must be a letter"},
		{"1.10", "", "version must look like 1.0.0"},
		{"issues.list", "plugins.install", `no capability "plugins.install"`},
		{"kind: panel", "kind: theme", "artifact 1: kind must be"},
		{"kind: panel", "kind: command", "is not a WebAssembly module"},
		{"kind: provider", "lane: sandboxed", `there is no key "lane"`},
		{"ui/clock.html", "../clock.html", `there is no "../clock.html"`},
		{"./agent.sh", "agent.sh", `as "./agent.sh"`},
		{"sh, ./agent.sh", "./agent.sh", "not executable"},
		{"sh, ./agent.sh", "bin/agent", "not a file in the folder"},
		{"agent.sh]", "agent.sh]\n    env: [BDX_TOKEN]", `"BDX_TOKEN" will not do`},
		{"artifacts:", "---\nartifacts:", "more than one YAML document"},
		{"Tells", strings.Repeat("x", 20<<10), "larger than 16 KiB"},
		{manifest, "", "artifacts must list 1 to 10"},
	} {
		_, err := plugin.Inspect(folder(t, strings.Replace(manifest, c[0], c[1], 1)))
		require.ErrorContains(t, err, c[2])
		require.Equal(t, models.BadRequest, models.CodeOf(err))
	}
}

func TestAnyChangeAfterTheReviewFailsTheInstall(t *testing.T) {
	outside := filepath.Join(folder(t, manifest), "agent.sh") // with the very same bytes
	l := library(t)
	for _, c := range []struct {
		says   string
		change func(agent string) error
	}{
		{"has changed", func(f string) error { return os.Chmod(f, 0o700) }},
		{"has changed", func(f string) error { return os.WriteFile(f+".bak", nil, 0o600) }},
		{"leaves the folder", func(f string) error { _ = os.Remove(f); return os.Symlink(outside, f) }},
		{"leaves the folder", func(f string) error { return os.Symlink("..", f+".up") }},
		{"neither a plain file", func(f string) error { return syscall.Mkfifo(f+".pipe", 0o600) }},
		{"more than 32 MiB", func(f string) error { return os.Truncate(f, 33<<20) }},
		{"more than 1000 files", func(f string) (err error) {
			for i := 0; i < 1000 && err == nil; i++ {
				err = os.Mkdir(fmt.Sprint(f, i), 0o700)
			}
			return err
		}},
	} {
		dir := folder(t, manifest)
		hash := inspect(t, dir).Hash
		require.NoError(t, c.change(filepath.Join(dir, "agent.sh")))
		_, err := l.Install(t.Context(), dir, hash, "ann")
		require.ErrorContains(t, err, c.says)
	}

	random, hash := rand.New(rand.NewPCG(1, 2)), inspect(t, folder(t, manifest)).Hash
	for range 200 {
		changed := []byte(manifest)
		changed[random.IntN(len(changed))] ^= byte(1 + random.IntN(255))
		_, err := l.Install(t.Context(), folder(t, string(changed)), hash, "ann")
		require.Contains(t, []models.Code{models.BadRequest, models.Conflict}, models.CodeOf(err), "%q", changed)
	}
	installed, err := l.Store.Read(t.Context()).Plugins()
	require.NoError(t, err)
	require.Empty(t, installed)
}

func TestAnInstallIsACopyAndCanBeRepeated(t *testing.T) {
	l, dir := library(t), folder(t, manifest)
	require.NoError(t, os.Symlink("ui/clock.html", filepath.Join(dir, "alias.html")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "empty"), nil, 0o700))
	hash := inspect(t, dir).Hash
	_, err := l.Install(t.Context(), dir, hash, "ann")
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(dir))

	again, err := l.Install(t.Context(), dir, hash, "bob")
	require.NoError(t, err)
	require.Equal(t, "ann", again.InstalledBy)
	agent, copied, err := l.Agent(t.Context(), "plugin:clock")
	require.NoError(t, err)
	require.Equal(t, []string{"sh", filepath.Join(copied, "agent.sh")}, agent.Command)
	require.Equal(t, hash, inspect(t, copied).Hash)
}

func TestAPluginThatHoldsASecretIsNotStored(t *testing.T) {
	l, dir := library(t), folder(t, manifest+"# a-held-secret")
	l.Scrubber.Add("a-held-secret")
	_, err := l.Install(t.Context(), dir, inspect(t, dir).Hash, "ann")
	require.ErrorContains(t, err, `"plugin.yaml" holds one of bdx's secrets`)
}

func TestDependenciesAndClashes(t *testing.T) {
	l := library(t)
	install := func(name, panel, dependencies string) error {
		dir := folder(t, fmt.Sprintf("{name: %s, version: 1, dependencies: [%s], artifacts: [{kind: panel, name: %s, file: agent.sh}]}", name, dependencies, panel))
		_, err := l.Install(t.Context(), dir, inspect(t, dir).Hash, "ann")
		return err
	}
	require.ErrorContains(t, install("top", "top", "base, other"), "installed and enabled first: base, other")
	require.NoError(t, install("base", "base", ""))
	require.ErrorContains(t, install("top", "base", "base"), "the plugin base already has the panel base")
	require.NoError(t, install("top", "top", "base"))
	require.ErrorContains(t, install("base", "base", "top"), "circle")
	require.NoError(t, install("base", "renamed", ""))
	require.NoError(t, install("other", "base", ""), "a new version gives up the old one's panel")
}
