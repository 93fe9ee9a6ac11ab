package agents

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func TestMain(m *testing.M) { harness.Main(m) }

// rig is a server whose one project has an issue for each script.
type rig struct {
	harness.Site
	dir, project string
	// shared is a folder that the test and its agents can both write, and that
	// their commands know as $SHARED.
	shared  string
	scripts []string
}

// prepare returns a rig that is not yet started.
func prepare(t *testing.T) *rig {
	harness.NeedSandbox(t)
	r := &rig{Site: harness.Prepare(t), project: harness.Project, shared: t.TempDir()}
	r.Env = append(r.Env, "SHARED="+r.shared, "BDX_AGENTS_PASS_ENV=SHARED", "BDX_AGENTS_SANDBOX_WRITE="+r.shared)
	t.Cleanup(r.cancelAll)
	return r
}

// issue adds an issue that has the fake agent take the steps, and returns its id.
func (r *rig) issue(steps ...string) string {
	r.scripts = append(r.scripts, harness.Script(steps...))
	return harness.Issue(len(r.scripts))
}

func (r *rig) start(t *testing.T, env ...string) {
	var err error
	r.dir, err = harness.WriteGitProject(filepath.Join(t.TempDir(), "my projects é"), 2, r.scripts...)
	require.NoError(t, err)
	r.Args, r.Env = []string{r.dir}, append(append(r.Env, harness.FakeAgentEnv(t)...), env...)
	require.NoError(t, r.Start())
}

// cancelAll ends the agents that a failed test leaves, as they outlive the server.
func (r *rig) cancelAll() {
	if !r.Running() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), harness.Patience)
	defer cancel()
	live, _ := r.Client.Missions(ctx, api.MissionQuery{Live: true})
	for _, m := range live.Missions {
		_, _ = r.Client.Cancel(ctx, m.Record)
		_, _ = r.Client.Wait(ctx, m.Record)
	}
}

func (r *rig) tackle(t *testing.T, issue string) models.Record {
	return r.Dispatch(t, r.project, models.Request{Operation: models.OpTackle, IssueID: issue})
}

func (r *rig) followUp(t *testing.T, m models.Record, text string) models.Record {
	m, err := r.Client.FollowUp(t.Context(), m, text, "")
	require.NoError(t, err)
	return m
}

func (r *rig) cancel(t *testing.T, m models.Record) models.Record {
	_, err := r.Client.Cancel(t.Context(), m)
	require.NoError(t, err)
	return r.Await(t, m, models.Cancelled)
}

func (r *rig) awaitAttention(t *testing.T, m models.Record, want models.Attention) models.Record {
	m = r.AwaitRecord(t, m, func(m models.Record) bool { return m.Attention == want || m.Status.Final() })
	require.Equal(t, want, m.Attention, "%+v", m)
	return m
}

// events returns the text, or else the name, of each stored event of a type.
func (r *rig) events(t *testing.T, m models.Record, kind models.EventType) (texts []string) {
	for event, err := range r.Client.History(t.Context(), m) {
		require.NoError(t, err)
		if event.Type == kind {
			texts = append(texts, event.Text+event.Name+event.Message)
		}
	}
	return texts
}

func (r *rig) git(t *testing.T, args ...string) string {
	out, err := harness.Git(r.dir, args...)
	require.NoError(t, err)
	return out
}

func (r *rig) path(name string) string { return filepath.Join(r.shared, name) }

func (r *rig) touch(t *testing.T, name string) {
	require.NoError(t, os.WriteFile(r.path(name), nil, 0o600))
}

// read waits for an agent to write a line to a shared file.
func (r *rig) read(t *testing.T, name string) (line string) {
	harness.Eventually(t, func() error {
		text, err := os.ReadFile(r.path(name))
		if line = strings.TrimSpace(string(text)); line == "" {
			return fmt.Errorf("%s is still empty: %w", name, err)
		}
		return nil
	})
	return line
}

func (r *rig) pid(t *testing.T, name string) int {
	pid, err := strconv.Atoi(r.read(t, name))
	require.NoError(t, err)
	return pid
}

// ps returns a field of a process, or "" if there is no such process.
func ps(pid int, field string) string {
	out, _ := exec.Command("ps", "-o", field+"=", "-p", strconv.Itoa(pid)).Output()
	return strings.TrimSpace(string(out))
}

func alive(pid int) bool {
	state := ps(pid, "stat")
	return state != "" && state[0] != 'Z'
}
