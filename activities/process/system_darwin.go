package process

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// adoptsOrphans is false: macOS has no subreaper, so orphans are found by the
// marker or by their session.
const adoptsOrphans = false

const zombie = 5 // SZOMB

// inhibitor runs the command after it, and holds off idle sleep meanwhile.
var inhibitor = []string{"caffeinate", "-i"}

func becomeKeeper() error { return nil }

func ownProgram() (string, error) { return os.Executable() }

func bootID() (string, error) { return unix.Sysctl("kern.bootsessionuuid") }

// shortPath gives dir a short name, which lasts until release.
func shortPath(dir string) (short string, release func(), err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", nil, err
	}
	scratch, err := os.MkdirTemp("/tmp", "bdx-")
	if err != nil {
		return "", nil, err
	}
	short, release = filepath.Join(scratch, "run"), func() { os.RemoveAll(scratch) }
	if err := os.Symlink(dir, short); err != nil {
		release()
		return "", nil, err
	}
	return short, release, nil
}

func listProcs() ([]proc, error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var procs []proc
	for i := range all {
		if p, err := describe(&all[i]); err == nil {
			procs = append(procs, p)
		}
	}
	return procs, err
}

// inspect describes a process, and fails if it has ended.
func inspect(pid int) (proc, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return proc{}, err
	}
	return describe(info)
}

func describe(info *unix.KinfoProc) (proc, error) {
	if info.Proc.P_stat == zombie {
		return proc{}, os.ErrProcessDone
	}
	id := identity{PID: int(info.Proc.P_pid), Start: uint64(info.Proc.P_starttime.Nano())}
	session, err := unix.Getsid(id.PID)
	return proc{identity: id, parent: int(info.Eproc.Ppid), session: session}, err
}

func hasVariable(pid int, entry string) bool {
	args, _ := unix.SysctlRaw("kern.procargs2", pid) // not ours, or gone
	return slices.Contains(strings.Split(string(args), "\x00"), entry)
}
