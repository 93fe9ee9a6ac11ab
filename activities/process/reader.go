package process

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"strconv"
	"strings"
)

// Reader reads a stream from a byte offset. Where a terminal's scrollback has
// been dropped, it skips to what is kept. It is for one goroutine.
type Reader struct {
	process *Process
	stream  Stream
	offset  int64

	changes <-chan struct{} // nil once there is nothing to wait for
	ended   func() error    // why the changes ended, if not by the run's exit
	release func()
}

// Snapshot reads what a stream holds now, and never waits.
func (p *Process) Snapshot(stream Stream, offset int64) *Reader {
	return &Reader{process: p, stream: stream, offset: offset, ended: func() error { return nil }, release: func() {}}
}

// Output follows a stream: a read waits for more, and gives io.EOF only once
// the run has ended. Close it, or cancel ctx.
func (p *Process) Output(ctx context.Context, stream Stream, offset int64) *Reader {
	r := p.Snapshot(stream, offset)
	ctx, r.release = context.WithCancel(ctx)
	r.changes = p.Changes(ctx)
	r.ended = func() error {
		if err := ctx.Err(); err != nil {
			return err
		}
		_, err := p.Wait(ctx)
		return err
	}
	return r
}

// Offset is where the next read begins; a later Reader can resume there.
func (r *Reader) Offset() int64 { return r.offset }

// Close stops following. It may be called while a read waits.
func (r *Reader) Close() error {
	r.release()
	return nil
}

// Read implements io.Reader.
func (r *Reader) Read(buf []byte) (int, error) {
	for {
		n, err := r.readRecorded(buf)
		if !errors.Is(err, io.EOF) || r.changes == nil {
			return n, err
		}
		if _, more := <-r.changes; !more {
			if err := r.ended(); err != nil {
				return 0, err
			}
			r.changes = nil
		}
	}
}

func (r *Reader) readRecorded(buf []byte) (int, error) {
	size := r.process.record.Segment
	file, err := os.Open(r.process.folder.path(r.stream.segment(r.offset / size)))
	if errors.Is(err, fs.ErrNotExist) {
		if oldest := r.oldestSegment(); oldest > r.offset/size {
			r.offset = oldest * size
			return r.readRecorded(buf)
		}
		return 0, io.EOF
	} else if err != nil {
		return 0, err
	}
	defer file.Close()
	n, err := file.ReadAt(buf, r.offset%size)
	if r.offset += int64(n); n > 0 {
		return n, nil
	}
	return 0, err
}

// oldestSegment is the number of the first segment that is kept, or -1.
func (r *Reader) oldestSegment() int64 {
	oldest := int64(-1)
	entries, _ := os.ReadDir(string(r.process.folder)) // a folder that is gone has none
	for _, entry := range entries {
		n, err := strconv.ParseInt(strings.TrimPrefix(entry.Name(), string(r.stream)+"."), 10, 64)
		if err == nil && (oldest < 0 || n < oldest) {
			oldest = n
		}
	}
	return oldest
}

// Line is one line of a stream.
type Line struct {
	// Text is without its line ending, and is the caller's to keep.
	Text []byte
	// End is the offset at which the next line begins.
	End int64
	// Truncated means that Text is only the start of the line.
	Truncated bool
}

// Lines follows a stream as [Process.Output] does, and yields it as
// [Reader.Lines] does.
func (p *Process) Lines(ctx context.Context, stream Stream, offset int64, limit int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		r := p.Output(ctx, stream, offset)
		defer r.Close()
		r.Lines(limit)(yield)
	}
}

// Lines yields the rest of the stream line by line, the last even if it has no
// ending. It holds at most limit bytes of a line, and stops after an error.
func (r *Reader) Lines(limit int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		buffered := bufio.NewReaderSize(r, 64<<10)
		var text []byte
		for {
			part, err := buffered.ReadSlice('\n')
			text = append(text, part[:min(len(part), limit+len("\r\n")-len(text))]...)
			switch {
			case errors.Is(err, bufio.ErrBufferFull):
				continue
			case errors.Is(err, io.EOF) && len(text) == 0:
				return
			case err != nil && !errors.Is(err, io.EOF):
				yield(Line{}, err)
				return
			}
			text = bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("\n")), []byte("\r"))
			line := Line{Text: text[:min(len(text), limit)], End: r.offset - int64(buffered.Buffered()), Truncated: len(text) > limit}
			if !yield(line, nil) {
				return
			}
			text = nil
		}
	}
}
