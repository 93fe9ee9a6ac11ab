// Package plugins_test installs the example plugins in the built binary, and uses each lane.
package plugins_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakechat"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func TestMain(m *testing.M) { harness.Main(m) }

// rig is a server with a git project and a chat service, and no local agent of its own.
type rig struct {
	harness.Site
	t       *testing.T
	project string
	chat    fakechat.App
}

func slack(inbound string) fakechat.App   { return fakechat.NewSlackApp(inbound) }
func discord(inbound string) fakechat.App { return fakechat.NewDiscordApp(inbound) }

func start(t *testing.T, newApp func(inbound string) fakechat.App) rig {
	t.Parallel()
	dir, err := harness.WriteGitProject(t.TempDir(), 1, "One", "Two", "Three")
	require.NoError(t, err)
	r, runner := rig{Site: harness.Prepare(t), t: t, project: dir}, fakerunner.Start(fakerunner.Options{})
	r.chat = newApp(r.InboundURL)
	t.Cleanup(func() {
		r.Kill9()
		runner.Close()
		r.chat.Close()
		assert.Empty(t, r.chat.Faults())
	})
	r.Args, r.Env = []string{dir}, slices.Concat(r.Env, harness.WebhookEnv(runner, harness.Project), r.chat.Env(), []string{"BDX_TACKLE_REPOSITORIES={}"})
	require.NoError(t, r.Start())
	require.Contains(t, r.say(regexp.MustCompile(`link \S+-\S+`).FindString(r.CLI(t, "link"))), "Linked")
	return r
}

func (r rig) say(line string) string {
	r.t.Helper()
	reply, err := fakechat.Converse(r.chat, r.chat.Command("OWNER", line))
	require.NoError(r.t, err)
	return reply
}

// example returns a copy of an example, built as its source says to.
func (r rig) example(name string) string {
	dir := filepath.Join(r.t.TempDir(), name)
	require.NoError(r.t, os.CopyFS(dir, os.DirFS(filepath.Join("../../docs/examples/plugins", name))))
	if source, err := os.ReadFile(filepath.Join(dir, "main.go")); err == nil {
		build := exec.Command("sh", "-c", string(regexp.MustCompile(`GOOS=wasip1 .*`).Find(source)))
		build.Dir = dir
		out, err := build.CombinedOutput()
		require.NoError(r.t, err, "%s", out)
	}
	return dir
}

func (r rig) write(dir, name, text string) {
	require.NoError(r.t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

// ask asks for a plugin to be installed, and returns the call as it waits.
func (r rig) ask(dir string) models.Call {
	r.t.Helper()
	var answer api.CallEnvelope
	require.NoError(r.t, json.Unmarshal([]byte(r.CLI(r.t, "plugins", "install", dir, "--json")), &answer))
	require.Equal(r.t, models.AttentionApproval, answer.Call.Attention)
	return answer.Call
}

// decide answers a call's approval, and returns the call once it has ended.
func (r rig) decide(verb string, call models.Call) models.Call {
	r.t.Helper()
	r.CLI(r.t, verb, call.Approval.ID)
	harness.Eventually(r.t, func() error {
		answer, err := r.Client.Call(r.t.Context(), call.ID, true)
		if call = answer.Call; err == nil && !call.Status.Final() {
			err = fmt.Errorf("the call is %s", call.Status)
		}
		return err
	})
	return call
}

func (r rig) install(dir string) {
	r.t.Helper()
	call := r.decide("approve", r.ask(dir))
	require.Equal(r.t, models.Succeeded, call.Status, call.Error)
}

// refuses runs a CLI command that must fail, and returns what it printed.
func (r rig) refuses(args ...string) string {
	r.t.Helper()
	out, err := r.Command(args...).CombinedOutput()
	require.Error(r.t, err, "%s", out)
	return string(out)
}
