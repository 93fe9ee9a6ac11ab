// Package operate tests what an operator relies on: logs, metrics, stopping,
// backups, upgrades, retention and a full disk.
package operate

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestMain(m *testing.M) { harness.Main(m) }

// rig is a server with one project.
type rig struct {
	harness.Site
	runner *fakerunner.Runner // nil if its agents are local
	dir    string
	issues int // how many have been used
}

// withRunner returns a rig, not yet started, whose missions go to a runner.
func withRunner(t *testing.T) *rig {
	dir, err := harness.WriteProject(t.TempDir(), 200)
	require.NoError(t, err)
	r := &rig{runner: fakerunner.Start(fakerunner.Options{}), dir: dir}
	t.Cleanup(r.runner.Close)
	r.prepare(t)
	return r
}

// prepare gives a runner's rig a new installation, as on another machine.
func (r *rig) prepare(t *testing.T) {
	r.Site = harness.Prepare(t)
	r.Args, r.Env = []string{r.dir}, append(r.Env, harness.WebhookEnv(r.runner, harness.Project)...)
}

// withAgent returns a rig, not yet started, with an issue for each of the fake
// agent's scripts.
func withAgent(t *testing.T, scripts ...string) *rig {
	harness.NeedSandbox(t)
	dir, err := harness.WriteGitProject(t.TempDir(), 1, scripts...)
	require.NoError(t, err)
	r := &rig{Site: harness.Prepare(t), dir: dir}
	// The limit ends an agent that a failed test leaves behind.
	r.Args, r.Env = []string{dir}, append(append(r.Env, "BDX_DISPATCH_RUN_LIMIT=3m"), harness.FakeAgentEnv(t)...)
	return r
}

func (r *rig) start(t *testing.T, env ...string) *rig {
	r.Env = append(r.Env, env...)
	require.NoError(t, r.Start())
	return r
}

func (r *rig) nextRequest() models.Request {
	r.issues++
	return models.Request{Operation: models.OpTackle, IssueID: harness.Issue(r.issues), IdempotencyKey: models.NewID("key")}
}

func (r *rig) tackle(t *testing.T) models.Record {
	return r.Dispatch(t, harness.Project, r.nextRequest())
}

// launches returns what the runner has started for a mission.
func (r *rig) launches(m models.Record) (runs []*fakerunner.Run) {
	for _, run := range r.runner.Runs() {
		if strings.Contains(run.Prompt, m.ID) {
			runs = append(runs, run)
		}
	}
	return runs
}

// end waits for a mission's one launch, ends it, and waits until bdx knows.
func (r *rig) end(t *testing.T, m models.Record, status models.Status) models.Record {
	r.Await(t, m, models.Running)
	require.Len(t, r.launches(m), 1)
	r.launches(m)[0].Finish(fakerunner.Result{Status: string(status), Summary: "It " + string(status) + "."})
	r.Await(t, m, status)
	return r.AwaitRecord(t, m, func(m models.Record) bool { return m.IssueStatus != "" })
}

// unsent returns a mission that stays queued until the runner is brought up again.
func (r *rig) unsent(t *testing.T) models.Record {
	r.runner.Down()
	return r.AwaitRecord(t, r.tackle(t), func(m models.Record) bool { return m.WaitReason != "" })
}

// awaitText waits until a page has the text, and returns the answer.
func (r *rig) awaitText(t *testing.T, path, text string) (res harness.Response) {
	t.Helper()
	harness.Eventually(t, func() error {
		if res = r.HTTP(t, http.MethodGet, path, ""); !strings.Contains(res.Body, text) {
			return fmt.Errorf("%s lacks %q:\n%s", path, text, res.Body)
		}
		return nil
	})
	return res
}

// refused runs a command that must fail, and returns what it printed.
func (r *rig) refused(t *testing.T, args ...string) string {
	out, err := r.Command(args...).CombinedOutput()
	require.Error(t, err, "%s", out)
	return string(out)
}
