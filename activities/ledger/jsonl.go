package ledger

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bdx/config"
	"bdx/models"
)

const (
	maxLine = 16 << 20
	maxID   = 255
)

// exportSource reads a JSONL file.
type exportSource struct {
	path     string
	scrubber *config.Scrubber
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
	g, err := parseJSONL(f)
	if err != nil {
		return nil, fmt.Errorf(".beads/issues.jsonl: %w", err)
	}
	return g.snapshot(time.Now(), s.scrubber), nil
}

// parseJSONL reads one record a line, and reports the lines it cannot. It
// fails only if there are such lines and no others.
func parseJSONL(r io.Reader) (*graph, error) {
	g := newGraph()
	lines := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10)
	var line []byte
	for number := 1; ; {
		part, more, err := lines.ReadLine()
		if errors.Is(err, io.EOF) && len(line) == 0 {
			break
		} else if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if len(line) <= maxLine {
			line = append(line, part...)
		}
		if more {
			continue
		}
		if err := g.addLine(line); err != nil {
			g.report(number, err)
		}
		line, number = line[:0], number+1
	}
	if len(g.records) == 0 && g.faults > 0 {
		return nil, fmt.Errorf("no line holds an issue; %s", g.problems[0])
	}
	return g, nil
}

// addLine keeps as much of a line as it can, and says what it could not.
func (g *graph) addLine(line []byte) error {
	if len(line) > maxLine {
		return fmt.Errorf("longer than %d MiB", maxLine>>20)
	}
	if line = bytes.TrimSpace(line); len(line) == 0 {
		return nil
	}
	var r record
	err := json.Unmarshal(line, &r)
	mismatch, partial := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err != nil && !partial:
		return fmt.Errorf("not JSON: %w", err)
	case r.Kind != "" && r.Kind != "issue":
		return nil
	case strings.TrimSpace(r.ID) == "" || len(r.ID) > maxID:
		return fmt.Errorf("not an issue: it needs an id of 1 to %d characters", maxID)
	}
	g.add(&r)
	if partial {
		return fmt.Errorf("%s cannot be a %.40s, and was left out", mismatch.Field, mismatch.Value)
	}
	return r.checkTimes()
}
