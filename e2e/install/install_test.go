// Package install tests each way of installing bdx, away from the checkout.
package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/e2e/testenv"
	"bdx/models"
)

// TestInstalledBuildsWork installs the committed tree from a clone, which is
// deleted before either build runs.
func TestInstalledBuildsWork(t *testing.T) {
	if testing.Short() {
		t.Skip("links bdx twice")
	}
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		t.Skip("needs a git checkout")
	}
	clone, gobin, dist := t.TempDir(), t.TempDir(), t.TempDir()
	run(t, clone, "git", "clone", "--quiet", "file://"+root, ".")
	commit := run(t, clone, "git", "rev-parse", "--short=12", "HEAD")
	tags := run(t, clone, "git", "tag", "--points-at", "HEAD")
	t.Setenv("GOBIN", gobin)
	run(t, clone, "go", "install", "-buildvcs=true", "./cmd/bdx") // whatever GOFLAGS says
	archive := run(t, clone, "go", "run", "./cmd/release", "-version", "v1.2.3", "-out", dist)
	require.NoError(t, os.RemoveAll(clone))

	t.Run("go install", func(t *testing.T) {
		bin := filepath.Join(gobin, "bdx")
		if version := strings.Fields(run(t, gobin, bin, "version"))[1]; !strings.Contains(tags, version) {
			assert.Contains(t, version, commit)
		}
		tacklesAnIssue(t, bin)
	})
	t.Run("archive", func(t *testing.T) {
		content, err := os.ReadFile(archive)
		require.NoError(t, err)
		sum, err := os.ReadFile(archive + ".sha256")
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprintf("%x  %s\n", sha256.Sum256(content), filepath.Base(archive)), string(sum))

		run(t, dist, testenv.Program(t, "tar"), "-xzf", archive)
		dir := strings.TrimSuffix(archive, ".tar.gz")
		for name, text := range map[string]string{
			"LICENSE": "MIT", "licences/go/LICENSE": "Go Authors", "licences/go.temporal.io/server/LICENSE": "MIT",
			"licences/web/inter.LICENSE": "Font", "docs/install.md": "# Install", "deploy/bdx.service": "KillMode",
			"completions/bdx": "complete", "completions/_bdx": "#compdef bdx", "completions/bdx.fish": "complete -c bdx",
		} {
			content, err := os.ReadFile(filepath.Join(dir, name))
			require.NoError(t, err)
			assert.Contains(t, string(content), text, name)
		}
		bin := filepath.Join(dir, "bdx")
		assert.Contains(t, run(t, dir, bin, "version"), "bdx v1.2.3 ")
		tacklesAnIssue(t, bin)
	})
}

// tacklesAnIssue has a local agent commit work, and loads a page with its styles.
func tacklesAnIssue(t *testing.T, bin string) {
	harness.NeedSandbox(t)
	dir, err := harness.WriteGitProject(t.TempDir(), 1, harness.Script("sh echo installed > new.txt", "say Done."))
	require.NoError(t, err)
	site := harness.Prepare(t)
	site.Use(bin)
	site.Args, site.Env = []string{dir}, append(site.Env, harness.FakeAgentEnv(t)...)
	require.NoError(t, site.Start())

	m := site.Dispatch(t, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(1)})
	m = site.Await(t, m, models.Succeeded)
	assert.Equal(t, "installed", run(t, dir, "git", "show", m.Branch+":new.txt"))
	assert.Contains(t, site.CLI(t, "show", harness.Issue(1)), "Done.")
	styles := regexp.MustCompile(`/static/[^"]+\.css`).FindString(site.HTTP(t, "GET", "/missions/"+m.ID, "").Body)
	assert.Contains(t, site.HTTP(t, "GET", styles, "").Header.Get("Content-Type"), "text/css")
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%s", cmd, &stderr)
	return strings.TrimSpace(string(out))
}
