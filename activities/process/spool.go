package process

import (
	"errors"
	"fmt"
	"os"
)

const (
	// MaxOutput is the most that one stream of a run may hold. A run that
	// writes more is stopped with [OutputLimit].
	MaxOutput = 512 << 20
	// Scrollback is the least that is kept of a terminal's latest output. The
	// most is twice that.
	Scrollback = 1 << 20
)

// Stream is one of a run's outputs.
type Stream string

// The streams of a run.
const (
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

// segment names the file that holds the nth part of the stream.
func (s Stream) segment(n int64) string { return fmt.Sprintf("%s.%d", s, n) }

var errOutputLimit = errors.New("too much output")

// spool appends a stream to its segments, in the keeper's folder.
type spool struct {
	stream  Stream
	rotates bool // drop old output, instead of refusing new
	wrote   func()

	file *os.File
	size int64
}

func (s *spool) append(data []byte) error {
	segment := int64(MaxOutput)
	if s.rotates {
		segment = Scrollback
	}
	for len(data) > 0 {
		if s.size%segment == 0 {
			if err := s.begin(s.size / segment); err != nil {
				return err
			}
		}
		n, err := s.file.Write(data[:min(int64(len(data)), segment-s.size%segment)])
		if err != nil {
			return fmt.Errorf("record the output: %w", err)
		}
		data, s.size = data[n:], s.size+int64(n)
		s.wrote()
	}
	return nil
}

// begin opens the nth segment, and drops all but the one before it.
func (s *spool) begin(n int64) (err error) {
	if n > 0 {
		if !s.rotates {
			return errOutputLimit
		}
		s.file.Close()
		_ = os.Remove(s.stream.segment(n - 2)) // there is none before the first
	}
	s.file, err = os.OpenFile(s.stream.segment(n), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return err
}
