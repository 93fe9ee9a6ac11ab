package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"

	"github.com/creack/pty"
)

// A connection to a keeper's socket carries one request, and its answer: a JSON
// string that is empty, or else an error. A watch gets a byte for each change.
const (
	opWatch  = "watch"
	opInput  = "input"
	opResize = "resize"
	opLease  = "lease"
	opStop   = "stop"
)

type request struct {
	Op     string `json:"op"`
	Data   []byte `json:"data,omitempty"`
	Size   Size   `json:"size,omitzero"`
	Reason Reason `json:"reason,omitempty"`
}

func (p *Process) send(r request) (*os.File, error) {
	// A socket's address holds about a hundred bytes; a folder's may be longer.
	short, release, err := shortPath(string(p.folder))
	if err != nil {
		return nil, err
	}
	defer release()
	conn, err := socketAt(folder(short).path(socketFile), syscall.Connect)
	if err != nil {
		return nil, fmt.Errorf("the process is not running: %w", err)
	}
	if err := json.NewEncoder(conn).Encode(r); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (p *Process) call(ctx context.Context, r request) error {
	conn, err := p.send(r)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	return readAnswer(conn)
}

func readAnswer(r io.Reader) error {
	var failure string
	if err := json.NewDecoder(r).Decode(&failure); err != nil {
		return fmt.Errorf("the keeper did not answer: %w", err)
	}
	if failure != "" {
		return errors.New(failure)
	}
	return nil
}

func writeAnswer(w io.Writer, err error) {
	var failure string
	if err != nil {
		failure = err.Error()
	}
	_ = json.NewEncoder(w).Encode(failure) // whoever asked may be gone
}

// serve answers requests for as long as the keeper lives.
func (k *keeper) serve(listener *os.File) {
	for {
		conn, err := accept(listener)
		if err != nil {
			_ = pause(context.Background()) // out of descriptors, for now
			continue
		}
		go func() {
			defer conn.Close()
			var r request
			switch err := json.NewDecoder(conn).Decode(&r); {
			case err != nil:
			case r.Op == opWatch:
				k.watchers.serve(conn)
			case r.Op == opLease && k.lease != nil:
				k.lease.serve(conn)
			default:
				writeAnswer(conn, k.handle(r))
			}
		}()
	}
}

func (k *keeper) handle(r request) error {
	switch {
	case r.Op == opStop:
		k.stop(r.Reason)
		return nil
	case r.Op == opInput && k.spec.Terminal != nil:
		return k.streams.write(r.Data)
	case r.Op == opResize && k.spec.Terminal != nil:
		return pty.Setsize(k.streams.input, r.Size.winsize())
	}
	return fmt.Errorf("this process takes no %q request", r.Op)
}

// watchers wakes those who follow a run. A slow one delays nobody.
type watchers struct {
	all   sync.Map // of chan struct{}
	ended chan struct{}
}

func (w *watchers) wake() {
	for wake := range w.all.Range {
		nudge(wake.(chan struct{}))
	}
}

func (w *watchers) serve(conn *os.File) {
	wake, left := make(chan struct{}, 1), make(chan struct{})
	w.all.Store(wake, nil)
	defer w.all.Delete(wake)
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		close(left)
	}()
	for {
		if _, err := conn.Write([]byte{0}); err != nil {
			return
		}
		select {
		case <-wake:
		case <-left:
			return
		case <-w.ended:
			return
		}
	}
}
