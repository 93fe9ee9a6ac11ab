package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The Landlock versions that brought what the sandbox relies on.
const (
	abiTruncate    = 3 // Linux 6.2; before it, any file could be emptied
	abiDeviceIoctl = 5
	abiScopes      = 6
	abiUnixSockets = 9
)

const (
	accessResolveUnix = 1 << 16 // LANDLOCK_ACCESS_FS_RESOLVE_UNIX

	accessRead    = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	accessDevices = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
	// accessFile is all that can be granted on something other than a folder.
	accessFile = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV | accessResolveUnix
)

var (
	systemFolders = []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/proc", "/nix/store", "/snap",
		"/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm", "/run/systemd/resolve", "/etc/resolv.conf",
	}
	devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
)

// kernelABI is the version of Landlock that the kernel offers.
var kernelABI = sync.OnceValues(func() (int, error) {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	switch {
	case errno != 0:
		return 0, fmt.Errorf("this kernel or container offers no Landlock: %w", errno)
	case abi < abiTruncate:
		return 0, fmt.Errorf("this kernel has Landlock version %d; version %d (Linux 6.2) is needed", abi, abiTruncate)
	}
	return int(abi), nil
})

func (p *Policy) start(cmd *exec.Cmd) error {
	abi, err := kernelABI()
	if err != nil {
		return err
	}
	return onDiscardedThread(func() error {
		policy := p.withOwnDevices()
		if err := errors.Join(dropPrivileges(), policy.restrictThread(abi), filterCalls(abi)); err != nil {
			return fmt.Errorf("enter the sandbox: %w", err)
		}
		return cmd.Start()
	})
}

// onDiscardedThread runs f on a thread that ends with it. That is never the
// main thread, which cannot end, and by which the kernel judges who may signal
// or inspect the whole process.
func onDiscardedThread(f func() error) error {
	result := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			result <- f()
			return
		}
		defer runtime.UnlockOSThread()
		result <- onDiscardedThread(f)
	}()
	return <-result
}

// dropPrivileges leaves the thread no way to gain rights, and of root's powers
// only that of using other users' files, which Landlock bounds.
func dropPrivileges() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return err
	}
	keep := held[0].Effective & (1 << unix.CAP_DAC_OVERRIDE)
	kept := [2]unix.CapUserData{{Effective: keep, Permitted: keep}}
	return errors.Join(
		// Until it ends, this thread is inside the sandbox with all our memory.
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&header, &kept[0]),
	)
}

// restrictThread applies the policy to the calling thread and its children.
func (p *Policy) restrictThread(abi int) error {
	attr := unix.LandlockRulesetAttr{Access_fs: unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1}
	if abi >= abiDeviceIoctl {
		attr.Access_fs |= unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	}
	if abi >= abiScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if abi >= abiUnixSockets {
		attr.Access_fs |= accessResolveUnix
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))

	write := attr.Access_fs &^ accessDevices
	if err := errors.Join(allow(ruleset, p.Read, accessRead), allow(ruleset, p.Write, write), allow(ruleset, devices, write)); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func allow(ruleset uintptr, paths []string, access uint64) error {
	for _, path := range paths {
		rule := unix.LandlockPathBeneathAttr{Allowed_access: access}
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|unix.O_DIRECTORY, 0)
		if errors.Is(err, unix.ENOTDIR) {
			rule.Allowed_access &= accessFile
			fd, err = unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		}
		if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES) {
			continue
		} else if err != nil {
			return fmt.Errorf("grant %s: %w", path, err)
		}
		rule.Parent_fd = int32(fd)
		_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		unix.Close(fd)
		if errno != 0 {
			return fmt.Errorf("grant %s: %w", path, errno)
		}
	}
	return nil
}
