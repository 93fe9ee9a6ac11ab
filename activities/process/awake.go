package process

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// keepAwake runs the system's sleep inhibitor, if there is one, around a cat
// that watches the keeper. So it ends with the run, whatever becomes of the
// server, and is no part of the run's tree.
func (p *Process) keepAwake() {
	watch, err := p.send(request{Op: opWatch})
	if err != nil {
		return
	}
	_ = syscall.SetNonblock(int(watch.Fd()), false) // as cat expects
	cmd := exec.Command(inhibitor[0], slices.Concat(inhibitor[1:], []string{"cat"})...)
	cmd.Dir, cmd.Env, cmd.Stdin = "/", []string{"PATH=" + os.Getenv("PATH")}, watch
	err = unconfined.Start(cmd)
	watch.Close()
	if err == nil {
		_ = cmd.Wait() // a machine that refuses, as a server may, does not sleep either
	}
}
