package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// A door is a way out of the sandbox, tried on a folder and a process that the
// test made. The child's standard input is a terminal that the test made too.
type door func(dir string, pid int) error

func opening(path string, flag int) error {
	_, err := os.OpenFile(path, flag, 0o600)
	return err
}

func dialing(address string) error {
	_, err := net.Dial("unix", address)
	return err
}

const inheritedFD = 100

var doors = map[string]door{
	"read":      func(dir string, _ int) error { return opening(dir+"/file", os.O_RDONLY) },
	"list":      func(dir string, _ int) error { return opening(dir, os.O_RDONLY) },
	"create":    func(dir string, _ int) error { return opening(dir+"/new", os.O_CREATE|os.O_WRONLY) },
	"truncate":  func(dir string, _ int) error { return os.Truncate(dir+"/file", 0) },
	"hard link": func(dir string, _ int) error { return os.Link(dir+"/file", "link") },
	"environ":   func(_ string, pid int) error { return opening(fmt.Sprintf("/proc/%d/environ", pid), os.O_RDONLY) },
	"memory":    func(_ string, pid int) error { return opening(fmt.Sprintf("/proc/%d/mem", pid), os.O_RDONLY) },
	"its files": func(_ string, pid int) error { return opening(fmt.Sprintf("/proc/%d/fd/0", pid), os.O_RDONLY) },
	"ptrace":    func(_ string, pid int) error { return unix.PtraceSeize(pid) },
	"signal":    func(_ string, pid int) error { return unix.Kill(pid, unix.SIGCONT) },
	"socket":    func(dir string, _ int) error { return dialing(dir + "/stream") },
	"abstract":  func(dir string, _ int) error { return dialing("@" + dir) },
	"datagram": func(dir string, _ int) error {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		return unix.Sendto(pair[0], []byte("x"), 0, &unix.SockaddrUnix{Name: dir + "/datagram"})
	},
	"typing":         func(string, int) error { return unix.IoctlSetPointerInt(0, unix.TIOCSTI, 'x') },
	"inherited file": func(string, int) error { return unix.Fstat(inheritedFD, new(unix.Stat_t)) },
}

// TestMain doubles as the child, which prints the doors that opened. The
// inherited file is opened before anything starts, as a real one would be.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "try" {
		must(0, unix.Dup3(int(must(os.Open(os.DevNull)).Fd()), inheritedFD, 0))
		os.Exit(m.Run())
	}
	must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0))
	must(net.LookupHost("localhost"))
	must(net.Dial("tcp", must(net.Listen("tcp", "127.0.0.1:0")).Addr().String()))
	for name, try := range doors {
		if try(os.Args[2], must(strconv.Atoi(os.Args[3]))) == nil {
			fmt.Printf("<%s>", name)
		}
	}
}

// openDoors runs the child, and returns what it printed.
func openDoors(t *testing.T, sandboxed bool) string {
	dir := must(os.MkdirTemp("", "doors")) // short enough for a socket
	defer os.RemoveAll(dir)
	writeFiles(dir, map[string]string{"file": "secret"})
	defer must(net.Listen("unix", dir+"/stream")).Close()
	defer must(net.Listen("unix", "@"+dir)).Close()
	defer must(net.ListenPacket("unixgram", dir+"/datagram")).Close()
	other := exec.Command("cat")
	must(other.StdinPipe())
	must(0, other.Start())
	defer func() { _, _ = other.Process.Kill(), other.Wait() }()
	terminal, tty, err := pty.Open()
	must(0, err)
	defer terminal.Close()
	defer tty.Close()

	self := must(filepath.Abs(os.Args[0]))
	policy, cmd := confined(t, must(New(Options{})), Grant{Programs: []string{self}}, self, "try", dir, strconv.Itoa(other.Process.Pid))
	cmd.Stdin, cmd.SysProcAttr = tty, &unix.SysProcAttr{Setctty: true}
	if !sandboxed {
		policy = nil
	}
	out, err := run(policy, cmd)
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return out
}

func TestSideDoorsAreClosed(t *testing.T) {
	needSandbox(t)
	open := openDoors(t, false)
	for name := range doors {
		// Start seals inherited files for every command, and a hardened kernel
		// refuses the other three to everyone.
		optional := name == "inherited file" || name == "ptrace" || name == "memory" || name == "typing"
		if !strings.Contains(open, "<"+name+">") && !optional {
			t.Errorf("%q fails even without the sandbox, so it proves nothing", name)
		}
	}

	offered := kernelABI
	defer func() { kernelABI = offered }()
	for abi := abiTruncate; abi <= must(offered()); abi++ {
		kernelABI = func() (int, error) { return abi, nil }
		want := ""
		if abi < abiScopes {
			want = "<signal>"
		}
		if got := openDoors(t, true); got != want {
			t.Errorf("with Landlock %d, these opened: %s", abi, got)
		}
	}
}

func TestTheCallerStaysUnconfined(t *testing.T) {
	needSandbox(t)
	dir, policy := t.TempDir(), Policy{Read: systemFolders}
	for range 100 {
		must(0, policy.Run(exec.Command("/bin/true")))
		must(os.ReadDir(dir))
	}
	if status := string(must(os.ReadFile("/proc/self/status"))); strings.Contains(status, "NoNewPrivs:\t1") {
		if parent := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", os.Getppid())))); !strings.Contains(parent, "NoNewPrivs:\t1") {
			t.Error("the main thread was restricted")
		}
	}
}

func TestProbeNoticesALeak(t *testing.T) {
	needSandbox(t)
	granted := devices
	defer func() { devices = granted }()
	t.Setenv("TMPDIR", t.TempDir())
	devices = append([]string{os.TempDir()}, granted...)
	if err := Probe(); err == nil || !strings.Contains(err.Error(), "write outside") {
		t.Errorf("got %v", err)
	}
}
