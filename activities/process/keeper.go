package process

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// here is a keeper's folder as it sees it: its working directory.
const here folder = "."

// keeper is the state of a keeper process. Other goroutines reach the one that
// runs keep only through the channels.
type keeper struct {
	record   record
	spec     Spec
	streams  *streams
	watchers watchers
	lease    *lease // nil unless the spec has one

	children chan os.Signal // a child may have ended
	signals  chan os.Signal // the keeper is told to end
	stops    chan Reason
	output   chan struct{}

	command identity
	running bool
	exit    Exit
}

func newKeeper() (*keeper, error) {
	boot, bootErr := bootID()
	self, selfErr := inspect(os.Getpid())
	marker := fmt.Sprintf("KEPT_BY_BDX=%d.%d", self.PID, self.Start)
	k := &keeper{
		record:   record{Version: folderVersion, Boot: boot, Keeper: self.identity, Marker: marker},
		watchers: watchers{ended: make(chan struct{})},
		children: make(chan os.Signal, 1),
		signals:  make(chan os.Signal, 1),
		stops:    make(chan Reason, 1),
		output:   make(chan struct{}, 1),
	}
	signal.Notify(k.children, syscall.SIGCHLD)
	signal.Notify(k.signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	return k, errors.Join(bootErr, selfErr, becomeKeeper())
}

// keep carries out an order. It calls answer once, when the command has
// been started or cannot be.
func (k *keeper) keep(o order, answer func(error)) error {
	select {
	case <-k.signals: // it was meant for the spare
	default:
	}
	if err := k.open(o); err != nil {
		answer(err)
		return err
	}
	started := sync.OnceFunc(func() {
		answer(nil)
		go here.sync(startedFile, ".", "..")
	})

	began := time.Now()
	k.run(started)
	k.endTree()
	if err := k.streams.drain(); errors.Is(err, errOutputLimit) {
		k.exit.Stopped = cmp.Or(k.exit.Stopped, OutputLimit)
	} else if err != nil {
		k.exit.Error = err.Error()
	}
	k.exit.Duration = time.Since(began)

	err := here.write(exitFile, k.exit)
	started()
	close(k.watchers.ended)
	here.sync(Stdout.segment(0), Stderr.segment(0), exitFile, startedFile, ".")
	return err
}

// open prepares the folder, and last of all marks it as started.
func (k *keeper) open(o order) error {
	k.spec = o.Spec
	if k.record.Segment = MaxOutput; k.spec.Terminal != nil {
		k.record.Segment = Scrollback
	}
	if err := os.Chdir(o.Folder); err != nil {
		return err
	}
	_ = os.Remove(socketFile) // left by a keeper that died before this point
	listener, err := socketAt(socketFile, listen)
	if err != nil {
		return err
	}
	wrote := func() {
		k.watchers.wake()
		nudge(k.output)
	}
	if k.streams, err = openStreams(k.spec, wrote, func() { k.stop(OutputLimit) }); err != nil {
		return err
	}
	if policy := k.spec.Policy; policy != nil {
		if policy.OwnDevices = true; k.spec.Terminal != nil {
			policy.Write = append(policy.Write, k.streams.stdout.Name())
		}
	}
	for _, entry := range k.spec.Env {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			os.Setenv("PATH", path) // where exec.Command looks
		}
	}
	k.lease = k.newLease()
	go k.serve(listener)
	return here.write(startedFile, k.record)
}

func (k *keeper) stop(reason Reason) {
	select {
	case k.stops <- cmp.Or(reason, Cancelled):
	default: // the first reason stands
	}
}

// run starts the command, and returns when it ends or the run is stopped.
func (k *keeper) run(started func()) {
	if k.spec.TimeLimit > 0 {
		time.AfterFunc(k.spec.TimeLimit, func() { k.stop(TimeLimit) })
	}
	k.exit.Code = -1
	if err := k.start(); err != nil {
		k.exit.Error = err.Error()
		return
	}
	started()
	_ = here.write(commandFile, k.command) // without it, the marker finds survivors
	k.exit.Stopped = k.supervise()
}

func (k *keeper) start() error {
	cmd := exec.Command(k.spec.Argv[0], k.spec.Argv[1:]...)
	cmd.Dir = cmp.Or(k.spec.Dir, "/")
	cmd.Env = append(slices.Clip(k.spec.Env), k.record.Marker)
	if _, err := os.Stat(cmd.Dir); err != nil {
		return err // starting would blame the program
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = k.streams.stdin, k.streams.stdout, k.streams.stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setctty: k.spec.Terminal != nil}
	if err := k.spec.Policy.Start(cmd); err != nil {
		return err
	}
	child, _ := inspect(cmd.Process.Pid) // it may be gone already
	k.command, k.running = identity{PID: cmd.Process.Pid, Start: child.Start}, true
	if k.spec.Terminal == nil {
		k.streams.stdin.Close() // so that writing fails once nobody reads
	}
	return nil
}

// supervise waits for the command to end, or for a reason to stop it. Go's
// timers stand still while the machine sleeps.
func (k *keeper) supervise() Reason {
	var silence <-chan time.Time
	rearm := func() {
		if k.spec.StallAfter > 0 {
			silence = time.After(k.spec.StallAfter)
		}
	}
	stalled := false
	mark := func(now bool) {
		if now == stalled {
			return
		}
		if stalled = now; stalled {
			_ = here.write(stalledFile, true)
		} else {
			_ = os.Remove(stalledFile)
		}
		k.watchers.wake()
	}
	defer mark(false)

	for rearm(); k.running; {
		select {
		case <-k.children:
			k.reap()
		case <-k.output:
			rearm()
			mark(false)
		case <-silence:
			mark(true)
		case <-k.signals:
			k.stop(Interrupted)
		case reason := <-k.stops:
			if k.reap(); k.running {
				return reason
			}
		}
	}
	return ""
}

// reap collects the children that have ended, and reports whether none is left.
func (k *keeper) reap() bool {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return errors.Is(err, syscall.ECHILD)
		}
		if k.running && pid == k.command.PID {
			k.running, k.exit.Code = false, status.ExitStatus()
			if status.Signaled() {
				k.exit.Signal = unix.SignalName(status.Signal())
			}
		}
	}
}

// endTree returns when every process of the run is gone, however long it takes.
func (k *keeper) endTree() {
	t := newTree(k.record, k.command)
	t.hangUp = k.spec.Terminal != nil
	for !k.reap() || !adoptsOrphans {
		if left, err := t.press(); left == 0 && err == nil && k.reap() {
			return
		}
		for next := time.After(pressInterval); next != nil && (!k.reap() || !adoptsOrphans); {
			select {
			case <-k.children:
			case <-next:
				next = nil
			}
		}
	}
}
