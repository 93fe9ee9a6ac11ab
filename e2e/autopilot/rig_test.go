// Package autopilot_test works backlogs and meets budgets, on the built binary.
package autopilot_test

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
	"bdx/e2e/testenv"
	"bdx/models"
	"bdx/server/api"
)

func TestMain(m *testing.M) { harness.Main(m) }

// rig is a server on a real ledger. The fake agent of issue demo-NAME runs its
// script on every run, follow-ups included.
type rig struct {
	harness.Site
	t      *testing.T
	ledger *bdtest.Workspace
	// shared is a folder that the test, agents and checks all know as $SHARED.
	shared  string
	records []byte
}

func prepare(t *testing.T) *rig {
	harness.NeedSandbox(t)
	r := &rig{t: t, ledger: bdtest.New(t), shared: t.TempDir()}
	r.Site = harness.Prepare(t)
	t.Cleanup(r.cancelAll)
	return r
}

// issue adds demo-NAME, whose script sees its id as $ID and the run's
// number as $RUN. A script that fails fails the run.
func (r *rig) issue(name, script string, blockers ...string) {
	type link struct {
		From string `json:"issue_id"`
		To   string `json:"depends_on_id"`
		Type string `json:"type"`
	}
	id, links := "demo-"+name, []link{}
	for _, blocker := range blockers {
		links = append(links, link{id, "demo-" + blocker, "blocks"})
	}
	encoded, err := json.Marshal(links)
	require.NoError(r.t, err)
	r.records = fmt.Appendf(r.records, `{"id":%q,"title":"Build part %s","status":"open","priority":2,"issue_type":"task","dependencies":%s}`+"\n", id, name, encoded)
	r.write(id+".sh", script)
}

// work is a script that does an issue's job.
const work = `echo done > $ID.txt`

// agentScript finds the issue by the branch that its clone is on.
const agentScript = `sh export ID=$(basename $(git branch --show-current)); echo $ID >> $SHARED/runs; sh -e $SHARED/$ID.sh`

func (r *rig) start(env ...string) {
	r.write("issues.jsonl", string(r.records))
	r.ledger.Run(r.t, "import", filepath.Join(r.shared, "issues.jsonl"))
	r.commit(".fakeagent", agentScript)
	bd, err := filepath.EvalSymlinks(testenv.Program(r.t, "bd"))
	require.NoError(r.t, err)
	r.Args = []string{r.ledger.Dir}
	r.Env = slices.Concat(r.Env, harness.FakeAgentEnv(r.t), []string{
		"SHARED=" + r.shared, "BDX_AGENTS_PASS_ENV=SHARED", "BDX_AGENTS_SANDBOX_WRITE=" + r.shared,
		"BDX_BD_BIN=" + r.ledger.Bin, "BDX_AGENTS_SANDBOX_READ=" + filepath.Dir(filepath.Dir(bd)),
	}, env)
	require.NoError(r.t, r.Start())
}

// cancelAll ends the agents that a test leaves, as they outlive the server.
func (r *rig) cancelAll() {
	ctx, cancel := context.WithTimeout(context.Background(), harness.Patience)
	defer cancel()
	if !r.Running() {
		return
	}
	_, _ = r.Client.SteerAutopilot(ctx, "demo", "pause")
	live, _ := r.Client.Missions(ctx, api.MissionQuery{Live: true})
	for _, m := range live.Missions {
		_, _ = r.Client.Cancel(ctx, m.Record)
		_, _ = r.Client.Wait(ctx, m.Record)
	}
}

// fly starts an autopilot from the command line.
func (r *rig) fly(flags ...string) (a api.Autopilot) {
	require.NoError(r.t, json.Unmarshal([]byte(r.CLI(r.t, append([]string{"autopilot", "start", "--json"}, flags...)...)), &a))
	return a
}

func (r *rig) await(wanted func(api.Autopilot) bool) (a api.Autopilot) {
	r.t.Helper()
	harness.Eventually(r.t, func() (err error) {
		if a, err = r.Client.Autopilot(r.t.Context(), "demo"); err == nil && !wanted(a) {
			return fmt.Errorf("the autopilot is still %+v", a)
		}
		return err
	})
	return a
}

// awaitState fails as soon as the autopilot comes to rest in another state.
func (r *rig) awaitState(state models.AutopilotState) api.Autopilot {
	r.t.Helper()
	a := r.await(func(a api.Autopilot) bool {
		return a.Autopilot.State.Final() || a.Autopilot.State == models.AutopilotPaused
	})
	require.Equal(r.t, state, a.Autopilot.State, "%+v", a)
	return a
}

// awaitNode returns an issue's node once its detail holds the text.
func (r *rig) awaitNode(name, detail string) models.Node {
	r.t.Helper()
	return node(r.await(func(a api.Autopilot) bool { return strings.Contains(node(a, name).Detail, detail) }), name)
}

func node(a api.Autopilot, name string) models.Node {
	if i := slices.IndexFunc(a.Issues, func(n models.Node) bool { return n.IssueID == "demo-"+name }); i >= 0 {
		return a.Issues[i]
	}
	return models.Node{}
}

func mission(n models.Node) models.Record { return models.Record{ID: n.MissionID, ProjectID: "demo"} }

// runs counts how often an issue's agent has run.
func (r *rig) runs(name string) int {
	log, _ := os.ReadFile(filepath.Join(r.shared, "runs")) // absent before the first
	return strings.Count(string(log), "demo-"+name+"\n")
}

// inLedger returns each issue's status and assignee, by name.
func (r *rig) inLedger() map[string]string {
	statuses := map[string]string{}
	for line := range strings.Lines(r.ledger.Run(r.t, "export")) {
		var i struct{ ID, Status, Assignee string }
		require.NoError(r.t, json.Unmarshal([]byte(line), &i))
		statuses[strings.TrimPrefix(i.ID, "demo-")] = strings.TrimSpace(i.Status + " " + i.Assignee)
	}
	return statuses
}

// awaitAlert returns every alert raised, each once, when one holds the text.
func awaitAlert(t *testing.T, site harness.Site, text string) (alerts []models.Alert) {
	t.Helper()
	harness.Eventually(t, func() error {
		log, _ := os.ReadFile(filepath.Join(site.DataDir, "alerts.jsonl")) // absent before the first
		alerts = nil
		for line := range strings.Lines(string(log)) {
			var a models.Alert
			if json.Unmarshal([]byte(line), &a) == nil && !slices.ContainsFunc(alerts, func(b models.Alert) bool { return a.ID == b.ID }) {
				alerts = append(alerts, a)
			}
		}
		if !slices.ContainsFunc(alerts, func(a models.Alert) bool { return strings.Contains(a.Text, text) }) {
			return fmt.Errorf("no alert says %q: %s", text, log)
		}
		return nil
	})
	return alerts
}

func (r *rig) write(name, text string) {
	require.NoError(r.t, os.WriteFile(filepath.Join(r.shared, name), []byte(text), 0o600))
}

// commit commits a file in the user's checkout.
func (r *rig) commit(name, text string) {
	require.NoError(r.t, os.WriteFile(filepath.Join(r.ledger.Dir, name), []byte(text), 0o600))
	r.git("add", name)
	r.git("commit", "--no-verify", "-m", "Write "+name)
}

func (r *rig) git(args ...string) string {
	r.t.Helper()
	out, err := harness.Git(r.ledger.Dir, args...)
	require.NoError(r.t, err)
	return out
}

// until is a line of script that waits for the test to write a shared file.
func until(name string) string {
	return `for _ in $(seq 3000); do [ -e $SHARED/` + name + ` ] && break; sleep 0.05; done` + "\n"
}

func (r *rig) temporal() client.Client {
	c, err := harness.DialTemporal(r.TemporalAddress, r.TemporalToken)
	require.NoError(r.t, err)
	r.t.Cleanup(c.Close)
	return c
}
