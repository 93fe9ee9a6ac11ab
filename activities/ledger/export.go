package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"time"

	"bdx/config"
	"bdx/models"
)

// exportSource reads a JSONL file. It parses only the lines that its last read
// of that file did not have.
type exportSource struct {
	ledgers *Ledgers
	path    string
}

func (exportSource) Kind() models.LedgerSource { return models.SourceExport }

func (s exportSource) Version(context.Context) (string, error) {
	info, err := os.Stat(s.path)
	if err != nil {
		return "", err
	}
	// Until the clock has moved on, a further write could leave the same time.
	tick := 20 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 { // a file system that counts in seconds
		tick = 2 * time.Second
	}
	recent := time.Since(info.ModTime()).Abs() < tick
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), recent), nil
}

func (s exportSource) Read(context.Context) (*Snapshot, error) {
	f, err := os.Open(s.path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	held, _ := s.ledgers.exports.Load(s.path)
	last, _ := held.(knownLines)
	g, known, err := readExport(f, last, s.ledgers.cfg.Scrubber)
	if err != nil {
		return nil, fmt.Errorf(".beads/issues.jsonl: %w", err)
	}
	s.ledgers.exports.Store(s.path, known)
	return g.snapshot(time.Now()), nil
}

// knownLines is what each line of an export was found to hold, by the line's
// hash. It never changes once a read has returned it.
type knownLines struct {
	lines map[[sha256.Size]byte]knownLine
	// secrets is how many forms of secrets were redacted. It only ever grows.
	secrets int
}

type knownLine struct {
	sketch *sketch // nil if the line is no issue
	fault  error
}

func readExport(file io.Reader, last knownLines, scrubber *config.Scrubber) (*graph, knownLines, error) {
	known := knownLines{make(map[[sha256.Size]byte]knownLine, len(last.lines)), len(scrubber.Forms())}
	if known.secrets != last.secrets {
		last.lines = nil
	}
	g := newGraph(scrubber, len(last.lines))
	err := g.readLines(file, func(line []byte) error {
		hash := sha256.Sum256(line)
		found, ok := last.lines[hash]
		if !ok {
			var r *Record
			if r, found.fault = parseLine(line); r != nil {
				found.sketch = newSketch(r, scrubber)
			}
		}
		known.lines[hash] = found
		if found.sketch != nil {
			kept := bytes.Clone(line)
			g.add(found.sketch, func() *Record {
				r, _ := parseLine(kept) // its fault has been reported
				return r
			})
		}
		return found.fault
	})
	return g, known, err
}
