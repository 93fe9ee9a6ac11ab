// Package terminal tests terminals and `bdx host` on the built binary.
package terminal

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/activities/process"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func TestMain(m *testing.M) { harness.Main(m) }

// rig is a server that allows terminals.
type rig struct {
	*testing.T
	harness.Site
}

func start(t *testing.T, env ...string) rig {
	t.Parallel()
	site := harness.Prepare(t)
	site.Env = append(append(site.Env, "BDX_OS_EXEC=1"), env...)
	require.NoError(t, site.Start())
	return rig{t, site}
}

// shell opens one that lasts as long as the test.
func (r rig) shell(host, dir string) models.Terminal {
	shell, err := r.OpenShell(r.Context(), api.TerminalInput{Host: host, Dir: dir})
	require.NoError(r, err)
	r.killLater(shell.ID)
	return shell
}

func (r rig) killLater(id string) {
	r.Cleanup(func() { require.NoError(r, r.KillTerminal(context.Background(), id)) })
}

func (r rig) await(id string, wanted func(models.Terminal) bool) models.Terminal {
	r.Helper()
	terminal, err := r.AwaitTerminal(r.Context(), id, wanted)
	require.NoError(r, err)
	return terminal
}

func (r rig) attach(id string, offset int64) *harness.Viewer {
	r.Helper()
	v, err := r.Attach(r.Context(), id, offset, nil)
	require.NoError(r, err)
	r.Cleanup(func() { _ = v.CloseNow() })
	return v
}

// say types keys, and returns the output up to an answer.
func (r rig) say(v *harness.Viewer, keys, answer string) string {
	r.Helper()
	require.NoError(r, v.Type(r.Context(), keys))
	seen, err := v.Expect(r.Context(), answer)
	require.NoError(r, err)
	return seen
}

// background starts a process in a viewer's shell, and returns its id.
func (r rig) background(v *harness.Viewer) int {
	seen := r.say(v, "sleep 600 & echo pid=$!=$((1+1))\r", "=2\r\n")
	pid, err := strconv.Atoi(regexp.MustCompile(`pid=(\d+)=2`).FindStringSubmatch(seen)[1])
	require.NoError(r, err)
	return pid
}

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil }

// desktop is a machine on which `bdx host` offers one folder.
type desktop struct {
	harness.Site
	dir string
}

func newDesktop(t *testing.T, url, token string, env ...string) desktop {
	d := desktop{harness.Prepare(t), t.TempDir()}
	d.Env = append(append(d.Env, "BDX_URL="+url, "BDX_TOKEN="+token), env...)
	t.Cleanup(func() { // what a failed test leaves running
		folders, _ := filepath.Glob(filepath.Join(d.DataDir, "hosts/desk/terminals/*"))
		for _, folder := range folders {
			if p, err := process.Attach(context.Background(), folder); err == nil {
				_, _ = p.Stop(context.Background(), process.Cancelled)
			}
		}
	})
	return d
}

func (d desktop) command() *exec.Cmd { return d.Command("host", "--name", "desk", d.dir+"/") }

// host starts `bdx host`.
func (d desktop) host(t *testing.T) *exec.Cmd {
	cmd := d.command()
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { kill9(cmd) })
	return cmd
}

func kill9(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may have ended already
	_ = cmd.Wait()
}

// awaitPID returns the number that a job writes to a file.
func awaitPID(t *testing.T, dir string) (pid int) {
	harness.Eventually(t, func() error {
		text, err := os.ReadFile(filepath.Join(dir, "pid"))
		if err == nil {
			pid, err = strconv.Atoi(string(text))
		}
		return err
	})
	return pid
}
