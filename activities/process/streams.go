package process

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/creack/pty"
)

// terminalPeek is how much of a possible secret a terminal shows before it is
// sure, since typing "h" must echo even when a secret starts with "https".
const terminalPeek = 8

// streams connects a keeper's command to its input and its spools.
type streams struct {
	stdin, stdout, stderr *os.File // the command's ends

	writing sync.Mutex
	input   *os.File

	pumps []chan error
}

// openStreams makes the pipes or the terminal. It calls wrote after recording
// output, and failed when no more can be recorded.
func openStreams(spec Spec, wrote, failed func()) (*streams, error) {
	s := &streams{}
	record := func(from *os.File, stream Stream, peek int) {
		done := make(chan error, 1)
		s.pumps = append(s.pumps, done)
		to := &spool{stream: stream, rotates: spec.Terminal != nil, wrote: wrote}
		go func() { done <- pump(from, newRedactor(spec.Secrets, peek), to, failed) }()
	}
	if spec.Terminal != nil {
		var err error
		if s.input, s.stdin, err = pty.Open(); err != nil {
			return nil, err
		}
		if err := pty.Setsize(s.input, spec.Terminal.winsize()); err != nil {
			return nil, err
		}
		s.stdout, s.stderr = s.stdin, s.stdin
		record(s.input, Stdout, terminalPeek)
	} else {
		var stdout, stderr *os.File
		var errs [3]error
		s.stdin, s.input, errs[0] = os.Pipe()
		stdout, s.stdout, errs[1] = os.Pipe()
		stderr, s.stderr, errs[2] = os.Pipe()
		if err := errors.Join(errs[:]...); err != nil {
			return nil, err
		}
		record(stdout, Stdout, 0)
		record(stderr, Stderr, 0)
	}

	s.writing.Lock() // later input follows this
	go func() {
		defer s.writing.Unlock()
		_, _ = s.input.Write(spec.Stdin) // a command need not read its input
		if spec.Terminal == nil {
			s.input.Close()
		}
	}()
	return s, nil
}

func (s Size) winsize() *pty.Winsize { return &pty.Winsize{Rows: s.Rows, Cols: s.Cols} }

func (s *streams) write(data []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.input.Write(data)
	return err
}

// drain waits for the last output to be recorded, once the processes are gone.
func (s *streams) drain() error {
	s.stdout.Close()
	s.stderr.Close()
	var errs []error
	for _, done := range s.pumps {
		select {
		case err := <-done:
			errs = append(errs, err)
		case <-time.After(Grace): // the pipe was passed to a process outside the run
		}
	}
	return errors.Join(errs...)
}

// pump records from until it ends. After a failure it reads on, so that the
// command is not blocked while it is being stopped.
func pump(from io.Reader, r *redactor, to *spool, failed func()) error {
	buf := make([]byte, 32<<10)
	for {
		n, readErr := from.Read(buf) // a terminal ends with EIO, not EOF
		if err := to.append(r.redact(buf[:n], readErr != nil)); err != nil {
			failed()
			_, _ = io.Copy(io.Discard, from)
			return err
		}
		if readErr != nil {
			return nil
		}
	}
}
