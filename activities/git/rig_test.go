package git

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bdx/activities/process/sandbox"
	"bdx/config"
)

var sandboxFault = sync.OnceValue(sandbox.Probe)

// rig is a user's repository and the Checkouts of a data folder. Commands in
// clones run in the real sandbox, where the machine has one.
type rig struct {
	testing.TB
	*Checkouts
	src     Source
	repo    string
	box     *sandbox.Sandbox
	private sandbox.Private
}

const oneCommit = `git init -q -b main; echo one >a; git add a; git commit -qm one`

// newRig makes the user's repository with a script.
func newRig(t testing.TB, script string) *rig {
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	r := &rig{TB: t, repo: filepath.Join(top, "my repo é")}
	r.private = sandbox.Private{Home: top + "/home", Temp: top + "/tmp", Cache: top + "/cache"}
	r.src = Source{Project: "shop", Dir: r.repo}
	cfg := &config.Config{DataDir: top + "/bdx data", Scrubber: config.NewScrubber(), Projects: map[string]config.Project{}}
	require.NoError(t, r.private.Create())
	require.NoError(t, os.Mkdir(r.repo, 0o700))
	r.box, err = sandbox.New(sandbox.Options{State: cfg.DataDir})
	require.NoError(t, err)
	r.Checkouts = New(cfg, r.confine, slog.New(slog.NewTextHandler(t.Output(), nil)))
	r.Setup = r.runSetup
	t.Cleanup(func() { r.Close() })
	r.user(script)
	return r
}

func (r *rig) restart() {
	r.Close()
	r.Checkouts = New(r.cfg, r.confine, r.log)
	r.Setup = r.runSetup
}

func (r *rig) runSetup(ctx context.Context, clone *Clone, argv, _ []string) (string, error) {
	c := newCommand(ctx, "failed", argv[0], argv[1:]...)
	c.Dir, c.start = clone.Dir, func(cmd *exec.Cmd) error { return r.confine(cmd, clone) }
	if err := c.run(); err != nil {
		return err.Error(), ctx.Err()
	}
	return "", nil
}

func (r *rig) confine(cmd *exec.Cmd, c *Clone) error {
	policy, err := r.box.Policy(sandbox.Grant{Programs: []string{"git"}, Read: c.Objects, Write: append(r.private.Folders(), c.Root)})
	if err != nil {
		return err
	}
	if sandboxFault() != nil {
		policy = nil
	}
	cmd.Env = append(r.box.Env(r.private), cmd.Env...)
	return policy.Start(cmd)
}

// user runs a script in the user's repository.
func (r *rig) user(script string) string {
	r.Helper()
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir = r.repo
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_AUTHOR_NAME=U", "GIT_AUTHOR_EMAIL=u@example.com", "GIT_COMMITTER_NAME=U", "GIT_COMMITTER_EMAIL=u@example.com",
	}
	out, err := cmd.CombinedOutput()
	require.NoError(r, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// agent runs a script in a clone.
func (r *rig) agent(c *Clone, script string) string {
	r.Helper()
	var out strings.Builder
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, &out, &out
	require.NoError(r, r.confine(cmd, c))
	require.NoError(r, cmd.Wait(), "%s", &out)
	return strings.TrimSpace(out.String())
}

// mustTake gives the mission a clone for the issue x-1.
func (r *rig) mustTake(mission string) *Clone {
	r.Helper()
	c, err := r.Take(r.Context(), r.src, mission, "x-1")
	require.NoError(r, err)
	return c
}

// mustCollect also checks that collecting again changes nothing.
func (r *rig) mustCollect(mission string) Work {
	r.Helper()
	work, err := r.Collect(r.Context(), mission)
	require.NoError(r, err)
	again, err := r.Collect(r.Context(), mission)
	require.NoError(r, err)
	require.Equal(r, work, again)
	return work
}

// settle waits for the background work.
func (r *rig) settle() { r.background.Wait() }

func (r *rig) awaitSpare() {
	r.mu.Lock()
	s := r.spares[r.src.key()]
	r.mu.Unlock()
	select {
	case <-s.done:
		require.NotNil(r, s.rec)
	case <-time.After(time.Minute):
		r.Fatal("no spare was made")
	}
}

func (r *rig) branches() string {
	return strings.Join(strings.Fields(r.user(`git for-each-ref --format='%(refname:short)' 'refs/heads/bdx*' refs/heads/bdx`)), " ")
}
