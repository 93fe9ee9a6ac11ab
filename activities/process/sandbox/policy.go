// Package sandbox confines a command to the paths it was granted: with
// Landlock on Linux, and sandbox-exec on macOS. A [Sandbox] composes a [Policy]
// and an environment; the policy starts commands. It counts only where [Probe]
// succeeds.
package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

// Policy lists the files and folders a command may use, as absolute paths. It
// may run what it can read, and read what it can write. A path that does not
// exist when the command starts grants nothing.
type Policy struct {
	Read  []string `json:"read"`
	Write []string `json:"write"`
	// OwnDevices gives the command shared memory and pseudo-terminals apart from
	// the user's, if this process came from a successful [StartEnclosed].
	OwnDevices bool `json:"own_devices"`
}

// Start starts cmd under the policy, or unconfined if the policy is nil. The
// command leads a new session, so it cannot reach the caller's terminal, and
// its process group is its pid. It must not ask for Setpgid or Pdeathsig.
func (p *Policy) Start(cmd *exec.Cmd) error {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid = true
	if err := sealDescriptors(); err != nil {
		return err
	}
	if p == nil {
		return cmd.Start()
	}
	return p.start(cmd)
}

// Run starts cmd as [Policy.Start] does, and waits for it.
func (p *Policy) Run(cmd *exec.Cmd) error {
	if err := p.Start(cmd); err != nil {
		return err
	}
	return cmd.Wait()
}

// sealDescriptors keeps the files that this process inherited from passing on
// to its children. Those that Go opens never do.
var sealDescriptors = sync.OnceValue(func() error {
	open, err := os.ReadDir("/dev/fd")
	if err != nil {
		return fmt.Errorf("list open files: %w", err)
	}
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	return nil
})
