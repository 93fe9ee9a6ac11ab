// Package ladder tests pages, tools and the coding task on the built binary,
// with real bd, a script in the place of Claude Code and a stand-in for Devin.
package ladder

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"bdx/e2e/bdtest"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func TestMain(m *testing.M) { harness.Main(m) }

// page is the linked project, and so its page.
const page = "demo"

var target = models.Target{Page: page}

// claude notes its folder and arguments, and waits while the file "hold" exists.
const claude = `#!/bin/sh
pwd -P >> "$0.starts"
printf '%s\0' "$@" > "$0.args"
while [ -e "$0.hold" ]; do sleep 0.05; done
echo "The cart is mended."
case "$*" in *fail*) exit 3 ;; esac
`

type rig struct {
	*testing.T
	harness.Site
	ledger      *bdtest.Workspace
	dir, claude string
}

// prepare readies a server whose one project is an empty folder.
func prepare(t *testing.T, env ...string) *rig {
	t.Parallel()
	r := &rig{T: t, dir: filepath.Join(t.TempDir(), page), claude: filepath.Join(t.TempDir(), "claude")}
	require.NoError(t, os.Mkdir(r.dir, 0o700))
	r.write(r.claude, claude)
	r.Site = harness.Prepare(t)
	r.Args = []string{r.dir}
	r.Env = slices.Concat(r.Env, []string{"BDX_OS_EXEC=1", "BDX_DISPATCH_PROVIDER=none", "BDX_CLAUDE_BIN=" + r.claude}, env)
	t.Cleanup(r.killTerminals)
	return r
}

// withLedger gives the project a real ledger.
func (r *rig) withLedger() *rig {
	r.ledger = bdtest.New(r.T)
	r.Args, r.Env = []string{r.ledger.Dir}, append(r.Env, "BDX_BD_BIN="+r.ledger.Bin)
	return r
}

func (r *rig) started() *rig {
	require.NoError(r, r.Restart())
	return r
}

func (r *rig) killTerminals() {
	_ = os.Remove(r.claude + ".hold") // if there is one
	if r.Running() {
		for _, t := range r.terminals() {
			require.NoError(r, r.KillTerminal(context.Background(), t.ID))
		}
	}
}

func (r *rig) terminals() []models.Terminal {
	var list api.Terminals
	require.NoError(r, r.Client.Do(context.Background(), "GET", "/api/terminals", nil, &list))
	return list.Terminals
}

func (r *rig) write(path, text string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r, os.WriteFile(path, []byte(text), 0o700))
}

// starts returns the folder of each start of the agent.
func (r *rig) starts() []string {
	text, _ := os.ReadFile(r.claude + ".starts") // absent before the first
	return strings.Fields(string(text))
}

func (r *rig) agentArgs() []string {
	text, err := os.ReadFile(r.claude + ".args")
	require.NoError(r, err)
	return strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00")
}

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	harness.Eventually(r.T, func() error {
		if !holds() {
			return fmt.Errorf("it never came to be that %s", what)
		}
		return nil
	})
}

func (r *rig) try(tool models.ToolName, args any, key string) (models.Call, error) {
	input, err := json.Marshal(args)
	require.NoError(r, err)
	answer, err := r.Client.CallTool(r.Context(), api.CallRequest{Tool: tool, Input: input, IdempotencyKey: key})
	return answer.Call, err
}

func (r *rig) call(tool models.ToolName, args any) models.Call {
	r.Helper()
	c, err := r.try(tool, args, "")
	require.NoError(r, err)
	return c
}

// await returns a run tree once it is as wanted, or has ended.
func (r *rig) await(c models.Call, wanted func(models.Call) bool) models.Call {
	r.Helper()
	harness.Eventually(r.T, func() error {
		answer, err := r.Client.Call(r.Context(), c.ID, false)
		if c = answer.Call; err == nil && !wanted(c) && !c.Status.Final() {
			return fmt.Errorf("the call is still %+v", c)
		}
		return err
	})
	return c
}

func (r *rig) ended(c models.Call, want models.Status) models.Call {
	r.Helper()
	c = r.await(c, func(models.Call) bool { return false })
	require.Equal(r, want, c.Status, "%+v", c)
	return c
}

// asked returns the approval that a tool in the run tree waits for.
func (r *rig) asked(c models.Call, tool models.ToolName) models.Approval {
	r.Helper()
	c = r.await(c, func(c models.Call) bool { return c.Current().Tool == tool && c.Current().Approval != nil })
	require.False(r, c.Status.Final(), "%+v", c)
	return *c.Current().Approval
}

func (r *rig) approve(c models.Call, tool models.ToolName) models.Call {
	r.Helper()
	r.CLI(r.T, "approve", r.asked(c, tool).ID)
	return c
}

func (r *rig) bullets(page string, kind models.BulletKind) []models.Bullet {
	o, err := r.Client.Outline(r.Context(), page)
	require.NoError(r, err)
	return slices.DeleteFunc(o.Bullets, func(b models.Bullet) bool { return b.Kind != kind })
}

// issues returns the status of each issue, as bd has it.
func (r *rig) issues() map[string]string {
	var listed []struct{ ID, Status string }
	require.NoError(r, json.Unmarshal([]byte(r.ledger.Run(r.T, "list", "--all", "--limit=0", "--json")), &listed))
	statuses := map[string]string{}
	for _, issue := range listed {
		statuses[issue.ID] = issue.Status
	}
	return statuses
}

func (r *rig) temporal() client.Client {
	c, err := harness.DialTemporal(r.TemporalAddress, r.TemporalToken)
	require.NoError(r, err)
	r.Cleanup(c.Close)
	return c
}

// plugin writes a plugin's folder, and returns its path.
func (r *rig) plugin() string {
	dir := r.TempDir()
	r.write(filepath.Join(dir, "plugin.yaml"), "name: clock\nversion: 1.0.0\nartifacts:\n  - {kind: panel, name: clock, file: clock.html}\n")
	r.write(filepath.Join(dir, "clock.html"), "<p>noon")
	return dir
}
