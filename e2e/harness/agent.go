package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// FakeAgent returns the path of e2e/fakeagent, built once per process. That
// program's documentation lists the steps of a script.
func FakeAgent() (string, error) { return fakeAgent() }

var fakeAgent = sync.OnceValues(func() (string, error) { return build("e2e/fakeagent") })

// FakeAgentEnv holds the settings that send missions to the fake agent, as Claude Code.
func FakeAgentEnv(t testing.TB) []string {
	t.Helper()
	agent, err := FakeAgent()
	require.NoError(t, err)
	return []string{"BDX_DISPATCH_PROVIDER=claude", "BDX_CLAUDE_BIN=" + agent}
}

// Script returns text that has the fake agent take the steps, wherever in its
// prompt the text ends up.
func Script(steps ...string) string { return "@agent " + strings.Join(steps, "\n@agent ") }

// WriteGitProject is WriteProject with an issue for each description, in a git
// repository whose branch main has the files file-1.txt and so on.
func WriteGitProject(parent string, files int, descriptions ...string) (string, error) {
	dir, err := writeProject(parent, descriptions)
	for n := 1; n <= files && err == nil; n++ {
		err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("file-%d.txt", n)), fmt.Appendln(nil, "File", n), 0o600)
	}
	for _, args := range [][]string{{"init", "-b", "main"}, {"add", "--", ".", ":!.beads"}, {"commit", "--allow-empty", "-m", "Start"}} {
		if err == nil {
			_, err = Git(dir, args...)
		}
	}
	return dir, err
}

// Git runs git in dir without the user's settings, and returns its trimmed output.
func Git(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %q: %w\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out)), nil
}
