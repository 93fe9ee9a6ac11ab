package process

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// adoptsOrphans is true where no descendant can leave a keeper's tree.
const adoptsOrphans = true

// inhibitor runs the command after it, and holds off idle sleep meanwhile.
var inhibitor = []string{"systemd-inhibit", "--what=idle", "--who=bdx", "--why=An agent is working"}

func becomeKeeper() error {
	_ = os.WriteFile("/proc/self/comm", []byte("bdx-keeper"), 0) // or ps shows "exe"
	return errors.Join(
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), // a core file would hold secrets
	)
}

// ownProgram names the running program, even once an upgrade has replaced it.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

func bootID() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id)), err
}

// shortPath gives dir a short name, which lasts until release.
func shortPath(dir string) (short string, release func(), err error) {
	file, err := os.Open(dir)
	if err != nil {
		return "", nil, err
	}
	return fmt.Sprintf("/proc/self/fd/%d", file.Fd()), func() { file.Close() }, nil
}

func listProcs() ([]proc, error) {
	entries, err := os.ReadDir("/proc")
	var procs []proc
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, err := inspect(pid); err == nil {
				procs = append(procs, p)
			}
		}
	}
	return procs, err
}

// inspect describes a process, and fails if it has ended.
func inspect(pid int) (proc, error) {
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return proc{}, err
	}
	defer unix.Close(fd)
	var buf [1024]byte
	n, err := unix.Read(fd, buf[:])
	if err != nil {
		return proc{}, err
	}
	// The fields of proc_pid_stat(5), counted from after the name in brackets.
	const state, parent, session, threads, start = 0, 1, 3, 17, 19
	fields := strings.Fields(string(buf[bytes.LastIndexByte(buf[:n], ')')+1 : n]))
	if len(fields) <= start || fields[state] == "X" || fields[state] == "Z" && fields[threads] == "1" {
		return proc{}, os.ErrProcessDone
	}
	p := proc{identity: identity{PID: pid}}
	var errs [3]error
	p.parent, errs[0] = strconv.Atoi(fields[parent])
	p.session, errs[1] = strconv.Atoi(fields[session])
	p.Start, errs[2] = strconv.ParseUint(fields[start], 10, 64)
	return p, errors.Join(errs[:]...)
}

func hasVariable(pid int, entry string) bool {
	environ, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // not ours, or gone
	return slices.Contains(strings.Split(string(environ), "\x00"), entry)
}
