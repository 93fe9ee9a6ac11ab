package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// deviceFolders hold the user's shared memory and terminals. No grant can tell
// those from a command's own, so it gets an empty folder in place of each.
var deviceFolders = []struct {
	path, fileSystem, options string
	flags                     uintptr
	grants                    []string
}{
	{"/dev/shm", "tmpfs", "mode=1777", unix.MS_NODEV, []string{"/dev/shm"}},
	{"/dev/pts", "devpts", "newinstance,mode=600,ptmxmode=666", unix.MS_NOEXEC, []string{"/dev/pts", "/dev/ptmx"}},
}

// withOwnDevices replaces the device folders for the calling thread and its
// children, and returns the policy that also grants them. It leaves a folder as
// it is if the policy has a use for it, or if the thread may not mount.
func (p *Policy) withOwnDevices() *Policy {
	if !p.OwnDevices || unix.Unshare(unix.CLONE_NEWNS) != nil || unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, "") != nil {
		return p
	}
	own := &Policy{Read: p.Read, Write: slices.Clone(p.Write)}
	for _, d := range deviceFolders {
		used := slices.ContainsFunc(slices.Concat(p.Read, p.Write), func(path string) bool { return covers(d.path, path) || covers(path, d.path) })
		if !used && unix.Mount(d.fileSystem, d.path, d.fileSystem, d.flags|unix.MS_NOSUID, d.options) == nil {
			own.Write = append(own.Write, d.grants...)
		}
	}
	return own
}

// StartEnclosed starts cmd unconfined, and able to honour [Policy.OwnDevices].
// Other than for root that takes a user namespace, in which sudo does not work
// and other users have no names. The command must not act before it is told to.
// After an error, nothing runs: many containers and distributions refuse this.
func StartEnclosed(cmd *exec.Cmd) error {
	var unconfined *Policy
	if os.Geteuid() == 0 {
		return unconfined.Start(cmd)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER, AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN}}
	if err := unconfined.Start(cmd); err != nil {
		return err
	}
	// UidMappings would be written before the exec, when the child's files are
	// still closed to us, as those of a process that cannot be dumped are.
	write := func(name, text string) error {
		return os.WriteFile(fmt.Sprintf("/proc/%d/%s", cmd.Process.Pid, name), []byte(text), 0)
	}
	same := func(id int) string { return fmt.Sprintln(id, id, 1) }
	if err := errors.Join(write("setgroups", "deny"), write("uid_map", same(os.Geteuid())), write("gid_map", same(os.Getegid()))); err != nil {
		return errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	return nil
}
