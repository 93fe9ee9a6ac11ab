package process

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"bdx/activities/process/sandbox"
)

// startAttempts allows for a spare that was killed while it waited.
const startAttempts = 3

// Keepers starts keepers, and holds a spare one so that a start does not wait
// for this program to load. It is safe for concurrent use.
type Keepers struct {
	// KeepAwake holds off the machine's idle sleep while a command other than a
	// terminal runs. Set it before the first Start.
	KeepAwake bool

	mu     sync.Mutex
	spare  *net.UnixConn
	closed bool
}

// NewKeepers starts the first spare. The running program must call [Main] when
// its first argument is [Command].
func NewKeepers() *Keepers {
	k := &Keepers{}
	k.refill()
	return k
}

// Close ends the spare, as the end of this process also would. Keepers at work
// carry on.
func (k *Keepers) Close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.closed = true
	if k.spare != nil {
		k.spare.Close()
		k.spare = nil
	}
}

// Start runs spec under a keeper in dir, which the command must not be able to
// reach. A folder starts once: any further call returns the same run. A command
// that cannot be run is reported in its [Exit]; after an error from Start,
// [Attach] tells whether anything started.
func (k *Keepers) Start(ctx context.Context, dir string, spec Spec) (*Process, error) {
	dir, err := filepath.Abs(dir)
	if err := errors.Join(err, spec.validate(), ctx.Err()); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	var failure error
	for attempt := 0; ; attempt++ {
		p, lock, err := claim(ctx, folder(dir))
		if lock == nil {
			if p != nil && attempt > 0 && k.KeepAwake && spec.Terminal == nil {
				go p.keepAwake()
			}
			return p, err
		}
		if attempt == startAttempts {
			lock.Close()
			return nil, fmt.Errorf("start a keeper: %w", failure)
		}
		failure = k.handOver(ctx, lock, order{Folder: dir, Spec: spec})
	}
}

// order is what a spare waits for.
type order struct {
	Folder string
	Spec   Spec
}

// handOver gives a keeper the lock and the order, and waits for it to act. The
// lock travels inside the message, so it is never free in between, whichever
// side dies.
func (k *Keepers) handOver(ctx context.Context, lock *os.File, o order) error {
	defer lock.Close()
	conn, err := k.take()
	if err != nil {
		return err
	}
	defer func() { go k.refill() }()
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	if _, _, err := conn.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(lock.Fd())), nil); err != nil {
		return err
	}
	if err := gob.NewEncoder(conn).Encode(o); err != nil {
		return err
	}
	return readAnswer(conn)
}

func (k *Keepers) take() (*net.UnixConn, error) {
	k.mu.Lock()
	conn := k.spare
	k.spare = nil
	k.mu.Unlock()
	if conn != nil {
		return conn, nil
	}
	return spawn()
}

func (k *Keepers) refill() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.spare == nil && !k.closed {
		k.spare, _ = spawn() // the next start tries again, and reports the error
	}
}

// unconfined starts a command in a session of its own, and limits nothing.
var unconfined *sandbox.Policy

// spawn starts a keeper, which waits on the connection for its order.
func spawn() (*net.UnixConn, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, err
	}
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "keeper"), os.NewFile(uintptr(pair[1]), "server")
	defer ours.Close()
	defer theirs.Close()

	cmd := &exec.Cmd{
		Path: program, Args: []string{os.Args[0], Command}, Dir: "/",
		Env: []string{"GOMAXPROCS=2"}, ExtraFiles: []*os.File{theirs},
	}
	if err := unconfined.Start(cmd); err != nil {
		return nil, err
	}
	go func() { _ = cmd.Wait() }() // its folder tells how it ended
	return unixConn(ours)
}

func unixConn(file *os.File) (*net.UnixConn, error) {
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	if conn, ok := conn.(*net.UnixConn); ok {
		return conn, nil
	}
	conn.Close()
	return nil, errors.New("not a Unix socket")
}
