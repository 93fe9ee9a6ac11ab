package process

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bdx/e2e/testenv"
)

// family starts children that try to get away: in a session of their own, as
// orphans, and with no environment. Each prints its pid.
const family = `
child() { "$@" sh -c 'echo $$; exec sleep 600 >/dev/null' & }
{ child; child setsid; (child setsid); child env -i setsid; (child env -i); } | head -n 5
echo ready
`

func startFamily(t *testing.T, script string) (*Process, []identity) {
	testenv.Program(t, "setsid")
	p := start(t, shell(script))
	var children []identity
	for _, word := range strings.Fields(awaitText(t, p, "ready")) {
		if pid, err := strconv.Atoi(word); err == nil {
			child, _ := inspect(pid)
			children = append(children, identity{PID: pid, Start: child.Start})
		}
	}
	if len(children) != 5 {
		t.Fatalf("children: %v", children)
	}
	return p, children
}

func alive(id identity) bool {
	now, err := inspect(id.PID)
	return err == nil && now.identity == id
}

func expectGone(t *testing.T, ids []identity) {
	t.Helper()
	for _, id := range ids {
		if alive(id) {
			t.Errorf("process %d survives", id.PID)
			id.signal(syscall.SIGKILL)
		}
	}
}

// keptFamily waits for its children.
var keptFamily = strings.Replace(family, "} | head -n 5", "wait; } | { head -n 5; echo ready; }", 1)

func TestStopEndsTheWholeTree(t *testing.T) {
	for signal, script := range map[string]string{"SIGTERM": keptFamily, "SIGKILL": "trap '' TERM" + keptFamily} {
		t.Run(signal, func(t *testing.T) {
			t.Parallel()
			p, children := startFamily(t, script)
			exit := must(p.Stop(patience(t), "lingered"))
			if exit.Stopped != "lingered" || exit.Signal != signal || signal == "SIGKILL" && exit.Duration < Grace {
				t.Errorf("exit %+v", exit)
			}
			expectGone(t, children)
			if again := must(p.Stop(patience(t), Cancelled)); again != exit {
				t.Errorf("stopping again gave %+v", again)
			}
		})
	}
}

func TestACommandMayCleanUpWhenStopped(t *testing.T) {
	p := start(t, shell(`trap 'sleep 0.2 && echo saved; exit 0' TERM; echo ready; sleep 600 & wait`))
	awaitText(t, p, "ready")
	if exit := must(p.Stop(patience(t), Cancelled)); exit.Code != 0 || exit.Success() {
		t.Errorf("exit %+v", exit)
	}
	awaitText(t, p, "saved")
}

func TestWhatACommandLeavesIsEndedBeforeItsExit(t *testing.T) {
	p, children := startFamily(t, family)
	if exit := must(p.Wait(patience(t))); !exit.Success() {
		t.Errorf("exit %+v", exit)
	}
	expectGone(t, children)
}

func bystander(t *testing.T, env ...string) identity {
	cmd := exec.Command("sleep", "600")
	cmd.Env = env
	if err := unconfined.Start(cmd); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return must(inspect(cmd.Process.Pid)).identity
}

func TestAKilledKeepersRunIsLostAndEnded(t *testing.T) {
	p, children := startFamily(t, keptFamily)
	other := bystander(t)
	p.record.Keeper.signal(syscall.SIGKILL)
	exit := must(p.Wait(patience(t)))
	if !exit.Lost || exit.Success() || exit.Survivors < len(children) {
		t.Errorf("exit %+v", exit)
	}
	expectGone(t, children)
	if !alive(other) {
		t.Error("a process outside the run was ended")
	}
	if again := must(must(Attach(patience(t), string(p.folder))).State()); *again.Exit != exit {
		t.Errorf("a later server sees %+v", again.Exit)
	}
}

func TestALostRunNeverHitsARecycledPID(t *testing.T) {
	other := bystander(t)
	earlier := identity{PID: other.PID, Start: other.Start - 1}
	for boot, command := range map[string]identity{must(bootID()): earlier, "an earlier boot": other} {
		f := folder(t.TempDir())
		must(0, f.write(startedFile, record{Version: folderVersion, Boot: boot, Keeper: command, Marker: "KEPT_BY_BDX=x"}))
		must(0, f.write(commandFile, command))
		exit := must(must(Attach(patience(t), string(f))).Wait(patience(t)))
		if !exit.Lost || exit.Survivors != 0 || !alive(other) {
			t.Errorf("boot %q: exit %+v, bystander alive: %v", boot, exit, alive(other))
		}
	}
}

func childrenOf(pid int) (children []identity) {
	for _, p := range must(listProcs()) {
		if p.parent == pid {
			children = append(children, p.identity)
		}
	}
	return children
}

func TestARunOutlivesItsServerAndTheSpareDoesNot(t *testing.T) {
	dir := t.TempDir()
	server := exec.Command(os.Args[0])
	server.Env = []string{serverVariable + "=" + dir}
	must(server.StdinPipe())
	started := bufio.NewReader(must(server.StdoutPipe()))
	must(0, server.Start())
	must(started.ReadString('\n'))
	children := childrenOf(server.Process.Pid)
	_, _ = server.Process.Kill(), server.Wait()

	p := must(Attach(patience(t), dir))
	if len(children) < 2 { // the first spare, which did not suit, may not have ended yet
		t.Errorf("want a keeper and a spare, got %v", children)
	}
	for _, child := range children {
		eventually(t, "the spare ends", func() bool { return child == p.record.Keeper || !alive(child) })
	}
	must(p.Write([]byte("still here\n\x04")))
	if out := output(t, p, Stdout); out != "still here\r\nstill here\r\n" || !must(p.Wait(patience(t))).Success() {
		t.Errorf("stdout %q", out)
	}
}

func TestASpareThatDiedIsReplaced(t *testing.T) {
	k := keepers(t)
	must(0, syscall.Shutdown(int(k.spare.conn.Fd()), syscall.SHUT_WR)) // it takes this for the server's end
	if exit := must(must(k.Start(patience(t), t.TempDir(), shell("true"))).Wait(patience(t))); !exit.Success() {
		t.Errorf("exit %+v", exit)
	}
}

func TestSleepIsHeldOffWhileARunLasts(t *testing.T) {
	bin := t.TempDir()
	log := filepath.Join(bin, "log")
	fake := "#!/bin/sh\nPATH=/usr/bin:/bin\necho held >" + log + "\nfor last; do :; done\n$last && echo released >" + log
	must(0, os.WriteFile(filepath.Join(bin, inhibitor[0]), []byte(fake), 0o700))
	t.Setenv("PATH", bin)
	logged := func(want string) func() bool {
		return func() bool { got, _ := os.ReadFile(log); return string(got) == want }
	}
	k := keepers(t)
	k.KeepAwake = true
	p := must(k.Start(patience(t), t.TempDir(), shell("sleep 600")))
	eventually(t, "sleep is held off", logged("held\n"))
	must(p.Stop(patience(t), Cancelled))
	eventually(t, "sleep is allowed again", logged("released\n"))
}
