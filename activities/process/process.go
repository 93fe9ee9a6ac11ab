package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// ErrNeverStarted means that nothing has run in a folder, and that nothing will
// unless [Keepers.Start] is called for it.
var ErrNeverStarted = errors.New("the process was never started")

// retryPause spaces out attempts in the short spells when a folder is locked but
// no keeper answers in it.
const retryPause = 2 * time.Millisecond

// Process is a run in a keeper's folder, live or ended. It holds nothing open,
// and is safe for concurrent use.
type Process struct {
	folder folder
	record record
}

// Attach finds the run in dir, whichever server started it, or returns
// [ErrNeverStarted]. It waits out a start that is under way.
func Attach(ctx context.Context, dir string) (*Process, error) {
	p, lock, err := claim(ctx, folder(dir))
	if lock != nil {
		lock.Close()
		return nil, ErrNeverStarted
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNeverStarted
	}
	return p, err
}

// claim returns the folder's run or, if it never had one, its lock.
func claim(ctx context.Context, f folder) (*Process, *os.File, error) {
	for !f.has(startedFile) {
		lock, err := f.lock()
		switch {
		case errors.Is(err, errLocked):
			err = pause(ctx)
		case err == nil && f.has(startedFile):
			lock.Close()
		case err == nil:
			return nil, lock, nil
		}
		if err != nil {
			return nil, nil, err
		}
	}
	p := &Process{folder: f, record: record{Segment: MaxOutput}}
	if _, err := f.read(startedFile, &p.record); err != nil {
		return nil, nil, err
	}
	if p.record.Version > folderVersion {
		return nil, nil, fmt.Errorf("%s was made by a newer bdx (keeper version %d)", f, p.record.Version)
	}
	return p, nil, nil
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(retryPause):
		return nil
	}
}

// State tells where the run stands. On finding that its keeper is gone, it first
// ends what survives, which can take the [Grace], and records the run as lost.
func (p *Process) State() (State, error) {
	if exit, err := p.exit(); exit != nil || err != nil {
		return State{Exit: exit}, err
	}
	lock, err := p.folder.lock()
	if errors.Is(err, errLocked) {
		return State{Stalled: p.folder.has(stalledFile)}, nil
	} else if err != nil {
		return State{}, err
	}
	defer lock.Close()
	exit, err := p.exit()
	if exit == nil && err == nil {
		exit, err = p.recordLoss()
	}
	return State{Exit: exit}, err
}

func (p *Process) exit() (*Exit, error) {
	var exit Exit
	if ok, err := p.folder.read(exitFile, &exit); !ok {
		return nil, err
	}
	return &exit, nil
}

func (p *Process) recordLoss() (*Exit, error) {
	exit := Exit{Code: -1, Lost: true}
	boot, err := bootID()
	if err != nil {
		return nil, err
	}
	if boot == p.record.Boot {
		var command identity
		if _, err := p.folder.read(commandFile, &command); err != nil {
			return nil, err
		}
		if exit.Survivors, err = newTree(p.record, command).endSurvivors(); err != nil {
			return nil, err
		}
	}
	return &exit, p.folder.write(exitFile, exit)
}

// Changes delivers a value at once, and then whenever there may be new output
// or a new [State]. It is closed when the run has ended, its folder cannot be
// read, or ctx is done; cancel ctx to release it sooner.
func (p *Process) Changes(ctx context.Context) <-chan struct{} {
	changes := make(chan struct{}, 1)
	go func() {
		defer close(changes)
		defer nudge(changes)
		for {
			p.watch(ctx, changes)
			if state, err := p.State(); state.Exit != nil || err != nil || pause(ctx) != nil {
				return
			}
		}
	}()
	return changes
}

// watch passes on the keeper's wake-ups until it hangs up.
func (p *Process) watch(ctx context.Context, changes chan<- struct{}) {
	conn, err := p.send(request{Op: opWatch})
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	for buf := make([]byte, 256); ; nudge(changes) {
		if _, err := conn.Read(buf); err != nil {
			return
		}
	}
}

// nudge sends a value unless one is already waiting.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Wait returns once the run has ended and all its processes are gone.
func (p *Process) Wait(ctx context.Context) (Exit, error) {
	for range p.Changes(ctx) { //nolint:revive // only its closing matters
	}
	state, err := p.State()
	if state.Exit != nil {
		return *state.Exit, err
	}
	return Exit{}, errors.Join(errors.New("the process has not ended"), err, ctx.Err())
}

// Stop sends SIGTERM to every process of the run, and SIGKILL after the [Grace],
// and waits as [Process.Wait] does. A run that has ended, or is being stopped,
// keeps its own reason.
func (p *Process) Stop(ctx context.Context, reason Reason) (Exit, error) {
	for p.call(ctx, request{Op: opStop, Reason: reason}) != nil {
		if state, err := p.State(); state.Exit != nil || err != nil || pause(ctx) != nil {
			break
		}
	}
	return p.Wait(ctx)
}

// Write sends data to the command's terminal, waiting while that is full.
func (p *Process) Write(data []byte) (int, error) {
	if err := p.call(context.Background(), request{Op: opInput, Data: data}); err != nil {
		return 0, err
	}
	return len(data), nil
}

// Resize changes the size of the command's terminal.
func (p *Process) Resize(size Size) error {
	return p.call(context.Background(), request{Op: opResize, Size: size})
}
