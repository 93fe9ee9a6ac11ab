package process

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"bdx/activities/process/sandbox"
)

// startAttempts allows for a spare that was killed while it waited.
const startAttempts = 3

// refillDelay lets a command get going before the next spare loads.
const refillDelay = 5 * time.Millisecond

// Keepers starts keepers, and holds a spare one so that a start does not wait
// for this program to load. It is safe for concurrent use.
type Keepers struct {
	// KeepAwake holds off the machine's idle sleep while a command other than a
	// terminal runs. Set it before the first Start.
	KeepAwake bool

	mu     sync.Mutex
	spare  *spare
	bare   bool // the last command had no sandbox, and the spare is for another such
	closed bool
}

// NewKeepers starts the first spare.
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
		k.spare.conn.Close()
		k.spare = nil
	}
}

// Start runs spec under a keeper in dir, which the command must not be able to
// reach. A folder starts once: any further call returns the same run. A command
// that cannot be run is reported in its [Exit]; after an error from Start,
// [Attach] tells whether anything started.
func (k *Keepers) Start(ctx context.Context, dir string, spec Spec) (*Process, error) {
	if len(spec.Argv) == 0 {
		return nil, errors.New("the command to run is empty")
	}
	dir, err := filepath.Abs(dir)
	if err := errors.Join(err, ctx.Err()); err != nil {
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

// spare is a keeper that waits for its order.
type spare struct {
	conn    *os.File
	orders  *gob.Encoder // writes to encoded
	encoded bytes.Buffer
}

// send delivers an order, with the given control data on its first byte.
func (s *spare) send(o order, control []byte) error {
	if err := s.orders.Encode(o); err != nil {
		return err
	}
	if err := syscall.Sendmsg(int(s.conn.Fd()), s.encoded.Next(1), control, nil, 0); err != nil {
		return err
	}
	_, err := s.encoded.WriteTo(s.conn)
	return err
}

// handOver gives a keeper the lock and the order, and waits for it to act. The
// lock travels inside the message, so it is never free in between, whichever
// side dies.
func (k *Keepers) handOver(ctx context.Context, lock *os.File, o order) error {
	defer lock.Close()
	s, err := k.take(o.Spec.Policy == nil)
	if err != nil {
		return err
	}
	defer time.AfterFunc(refillDelay, k.refill)
	defer s.conn.Close()
	if err := s.send(o, syscall.UnixRights(int(lock.Fd()))); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { s.conn.Close() })()
	return readAnswer(s.conn)
}

func (k *Keepers) take(bare bool) (*spare, error) {
	k.mu.Lock()
	s, suits := k.spare, k.bare == bare
	k.spare, k.bare = nil, bare
	k.mu.Unlock()
	if s != nil && suits {
		return s, nil
	} else if s != nil {
		s.conn.Close()
	}
	return spawn(bare)
}

func (k *Keepers) refill() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.spare == nil && !k.closed {
		k.spare, _ = spawn(k.bare) // the next start tries again, and reports the error
	}
}

// unconfined starts a command in a session of its own, and limits nothing.
var unconfined *sandbox.Policy

// spawn starts a keeper, for a command with a sandbox or for a bare one.
func spawn(bare bool) (*spare, error) {
	if !bare {
		if s, err := spawnWith(sandbox.StartEnclosed); err == nil {
			return s, nil
		}
	}
	return spawnWith(unconfined.Start)
}

func spawnWith(start func(*exec.Cmd) error) (*spare, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, err
	}
	pair, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer pair[1].Close()
	s := &spare{conn: pair[0]}
	s.orders = gob.NewEncoder(&s.encoded)
	cmd := &exec.Cmd{
		Path: program, Args: []string{os.Args[0], Command}, Dir: "/",
		Env: []string{"GOMAXPROCS=2"}, ExtraFiles: pair[1:],
	}
	if err = s.send(order{}, nil); err == nil {
		err = start(cmd)
	}
	if err != nil {
		s.conn.Close()
		return nil, err
	}
	go func() { _ = cmd.Wait() }() // its folder tells how it ended
	return s, nil
}
