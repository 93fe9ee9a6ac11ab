// Package pullrequests_test takes work through a code host, on the built binary.
package pullrequests_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/e2e/bdtest"
	"bdx/e2e/fakeforge"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	noPolling   = "BDX_PULL_REQUESTS_POLL_EVERY=1h"
	fastPolling = "BDX_PULL_REQUESTS_POLL_EVERY=200ms"
)

var someWork = harness.Script("sh echo work >> file-1.txt", "say Done, @everyone. Fixes #7.")

// rig is a server whose one project has opted in, and that project's host.
type rig struct {
	harness.Site
	t                   *testing.T
	forge               *fakeforge.Forge
	ledger              *bdtest.Workspace // nil if the project has only an export
	dir, project, issue string
}

// withExport serves a project that bdx cannot write the ledger of.
func withExport(t *testing.T, flavor fakeforge.Flavor, env ...string) *rig {
	dir, err := harness.WriteGitProject(t.TempDir(), 1, someWork)
	require.NoError(t, err)
	return (&rig{t: t, dir: dir, project: harness.Project, issue: harness.Issue(1)}).start(flavor, env)
}

// withLedger serves a project with a real ledger.
func withLedger(t *testing.T, flavor fakeforge.Flavor, env ...string) *rig {
	w := bdtest.New(t)
	issue := w.Run(t, "create", "--silent", "--title=Tell @everyone", "--description="+someWork)
	return (&rig{t: t, ledger: w, dir: w.Dir, project: "demo", issue: issue}).start(flavor, append(env, "BDX_BD_BIN="+w.Bin))
}

func (r *rig) start(flavor fakeforge.Flavor, env []string) *rig {
	r.forge = fakeforge.Start(r.t, flavor)
	r.forge.Adopt(r.dir)
	file := filepath.Join(r.t.TempDir(), "bdx.yaml")
	require.NoError(r.t, os.WriteFile(file, fmt.Appendf(nil, "projects: {%s: {pull_requests: true}}", r.project), 0o600))
	r.Site = harness.Start(r.t, r.dir, slices.Concat(harness.FakeAgentEnv(r.t), r.forge.Env(), []string{"BDX_CONFIG=" + file}, env)...)
	return r
}

func (r *rig) branch() string { return "bdx/" + r.issue }

func (r *rig) git(args ...string) string {
	out, err := harness.Git(r.dir, args...)
	require.NoError(r.t, err)
	return out
}

func (r *rig) tackle() models.Record {
	m := r.Dispatch(r.t, r.project, models.Request{Operation: models.OpTackle, IssueID: r.issue})
	return r.Await(r.t, m, models.Succeeded)
}

// followUp has the agent run a command, and returns the branch that has the work.
func (r *rig) followUp(m models.Record, command string) string {
	_, err := r.Client.FollowUp(r.t.Context(), m, harness.Script("sh "+command, "say Done."), "")
	require.NoError(r.t, err)
	return r.Await(r.t, m, models.Succeeded).Branch
}

func (r *rig) awaitState(m models.Record, state models.PRState) models.Record {
	return r.AwaitRecord(r.t, m, func(m models.Record) bool { return m.PRState == state && (!state.Ended() || m.IssueNote != "") })
}

func (r *rig) awaitNote(m models.Record, part string) models.Record {
	return r.AwaitRecord(r.t, m, func(m models.Record) bool { return strings.Contains(m.PRNote, part) })
}

// awaitPush waits for the host to have a local branch's work.
func (r *rig) awaitPush(local string) {
	want := r.git("rev-parse", local)
	harness.Eventually(r.t, func() error {
		if got := r.forge.Tip(r.branch()); got != want {
			return fmt.Errorf("the host is at %q, not %s", got, want)
		}
		return nil
	})
}

// inLedger returns the issue's status and, if it is closed, the reason.
func (r *rig) inLedger() string {
	var shown []struct {
		Status string
		Reason string `json:"close_reason"`
	}
	require.NoError(r.t, json.Unmarshal([]byte(r.ledger.Run(r.t, "show", "--json", r.issue)), &shown))
	return strings.TrimSpace(shown[0].Status + " " + shown[0].Reason)
}
