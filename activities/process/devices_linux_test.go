package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/creack/pty"

	"bdx/activities/process/sandbox"
)

// usingDevices prints what it could do, given the paths of a terminal and of
// shared memory that are not its own.
const usingDevices = `
import multiprocessing, os, subprocess, sys
for path in sys.argv[1:]:
    try:
        open(path).close()
        print("opened", path)
    except OSError:
        pass
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(abs, [-1, -2]))
master, slave = os.openpty()
subprocess.run(["test", "-t", "0"], stdin=open(os.ttyname(slave)), check=True)
print("terminal")
print([line.split()[1] for line in open("/proc/self/status") if line.startswith("CapAmb")][0].strip("0"), end="")
`

func TestASandboxedCommandHasItsOwnTerminalsAndSharedMemory(t *testing.T) {
	const python = "/usr/bin/python3"
	if err := sandbox.Probe(); err != nil {
		t.Skip(err)
	}
	if err := exec.Command("unshare", "--map-root-user", "--mount", python, "-c", "").Run(); err != nil {
		t.Skip("needs python3 and user namespaces: ", err)
	}
	terminal, tty, err := pty.Open()
	must(0, err)
	defer terminal.Close()
	defer tty.Close()
	memory := must(os.CreateTemp("/dev/shm", "bdx-test-"))
	defer os.Remove(memory.Name())
	defer memory.Close()

	k := keepers(t)
	printed := func(policy *sandbox.Policy, argv ...string) string {
		spec := Spec{Argv: argv, Env: []string{"PATH=/usr/bin:/bin"}, Policy: policy}
		p := must(k.Start(patience(t), t.TempDir(), spec))
		must(p.Wait(patience(t)))
		return string(must(io.ReadAll(io.MultiReader(p.Snapshot(Stdout, 0), p.Snapshot(Stderr, 0)))))
	}
	policy := must(must(sandbox.New(sandbox.Options{})).Policy(sandbox.Grant{}))
	argv, works := []string{python, "-c", usingDevices, tty.Name(), memory.Name()}, "[1, 2]\nterminal\n"
	for _, c := range []struct {
		policy *sandbox.Policy
		want   string
	}{
		{policy, works},
		{nil, fmt.Sprintf("opened %s\nopened %s\n%s", tty.Name(), memory.Name(), works)},
		{policy, works},
	} {
		if got := printed(c.policy, argv...); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	if got, want := printed(nil, "readlink", "/proc/self/ns/user"), must(os.Readlink("/proc/self/ns/user"))+"\n"; got != want {
		t.Errorf("a command without a sandbox ran in %q, not %q", got, want)
	}
}
