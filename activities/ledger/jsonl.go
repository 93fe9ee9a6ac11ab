package ledger

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLine = 16 << 20
	maxID   = 255
)

// readLines gives add each line, which it must not keep, and reports the faults
// that add finds. It fails only if there are faulty lines and no others.
func (g *graph) readLines(r io.Reader, add func(line []byte) (fault error)) error {
	lines := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10)
	var line []byte
	for number := 1; ; {
		part, more, err := lines.ReadLine()
		if errors.Is(err, io.EOF) && len(line) == 0 {
			break
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(line) <= maxLine {
			line = append(line, part...)
		}
		if more {
			continue
		}
		if err := add(line); err != nil {
			g.report(number, err)
		}
		line, number = line[:0], number+1
	}
	if len(g.vertices) == 0 && g.faults > 0 {
		return fmt.Errorf("no line holds an issue; %s", g.problems[0])
	}
	return nil
}

// parseLine keeps as much of a line as it can, and says what it could not. The
// record is nil if the line holds no issue.
func parseLine(line []byte) (_ *Record, fault error) {
	if len(line) > maxLine {
		return nil, fmt.Errorf("longer than %d MiB", maxLine>>20)
	}
	if line = bytes.TrimSpace(line); len(line) == 0 {
		return nil, nil
	}
	r := new(Record)
	err := json.Unmarshal(line, r)
	mismatch, partial := errors.AsType[*json.UnmarshalTypeError](err)
	r.normalize()
	switch {
	case err != nil && !partial:
		return nil, fmt.Errorf("not JSON: %w", err)
	case r.Kind != "" && r.Kind != "issue":
		return nil, nil
	case strings.Trim(r.ID, "\x00") == "" || len(r.ID) > maxID:
		return nil, fmt.Errorf("not an issue: it needs an id of 1 to %d characters", maxID)
	case partial:
		return r, fmt.Errorf("%s cannot be a %.40s, and was left out", mismatch.Field, mismatch.Value)
	}
	return r, r.checkTimes()
}
