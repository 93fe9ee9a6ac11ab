package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sort"
	"sync"
	"time"

	"bdx/activities/process"
	"bdx/activities/providers"
	"bdx/activities/providers/local/dialect"
	"bdx/models"
)

const (
	// maxLine bounds one line of an agent's output. A longer one is skipped.
	maxLine = 128 << 20
	// lingerLimit is how long an agent may take to exit after its final event.
	lingerLimit = 5 * time.Second
	// rememberFor is how long an ended run stays in memory.
	rememberFor = time.Minute

	lingered process.Reason = "it did not exit after its final event"
)

// plainName matches what is safe as a file's name and as an argument.
var plainName = regexp.MustCompile(`^\w[\w.:-]{0,199}$`)

// run is what this process knows of a run. All of it can be read again from
// the run's folder, which no agent can reach.
type run struct {
	providers.Handle
	folder
	process *process.Process
	origin  origin

	mu    sync.Mutex
	lines []eventLine
	more  chan struct{} // closed when lines grows
	soFar models.Usage

	// The rest may be read once done is closed.
	done       chan struct{}
	transcript dialect.Transcript
	report     providers.Report
	err        error
}

// eventLine holds the events of the line of output that ends at an offset.
type eventLine struct {
	events []models.Event
	end    int64
}

func (h *Host) runFolder(handle providers.Handle) (folder, error) {
	if !plainName.MatchString(handle.AgentID) || !plainName.MatchString(handle.RunID) {
		return "", providers.ErrUnknownRun
	}
	return folder(h.path(runsDir, handle.AgentID, handle.RunID)), nil
}

// attach finds a run that this process or an earlier one started, and sees to
// it that the run is followed.
func (p provider) attach(ctx context.Context, h providers.Handle) (*run, error) {
	f, err := p.runFolder(h)
	if err != nil {
		return nil, err
	}
	if known, ok := p.runs.Load(f); ok {
		return known.(*run), nil
	}
	r := &run{Handle: h, folder: f, more: make(chan struct{}), done: make(chan struct{})}
	if r.process, err = process.Attach(ctx, r.path(keeperDir)); errors.Is(err, process.ErrNeverStarted) {
		return nil, providers.ErrUnknownRun
	} else if err != nil {
		return nil, err
	}
	r.load(originFile, &r.origin)
	if known, raced := p.runs.LoadOrStore(f, r); raced {
		return known.(*run), nil
	}
	p.background.Go(func() {
		defer close(r.done)
		if r.err = p.follow(p.ctx, r); r.err != nil {
			p.runs.Delete(f)
		} else {
			time.AfterFunc(rememberFor, func() { p.runs.Delete(f) })
		}
	})
	return r, nil
}

// follow reads the run's output from its start to the exit, and concludes it.
func (p provider) follow(ctx context.Context, r *run) error {
	var linger *time.Timer
	for line, err := range r.process.Lines(ctx, process.Stdout, 0, maxLine) {
		if err != nil {
			return err
		}
		if line.Truncated {
			r.add(line.End, models.Event{Type: models.EventError, Message: fmt.Sprintf("bdx skipped a line of over %d MiB.", maxLine>>20)})
			continue
		}
		r.add(line.End, p.read(&r.transcript, line.Text)...)
		r.mu.Lock()
		r.soFar = r.transcript.SoFar
		r.mu.Unlock()
		switch ended := r.transcript.Ending != nil; {
		case ended && linger == nil:
			// Should the stop fail, the time limit still holds.
			linger = time.AfterFunc(lingerLimit, func() { _, _ = r.process.Stop(ctx, lingered) })
		case !ended && linger != nil:
			linger.Stop()
			linger = nil
		}
	}
	return p.conclude(ctx, r)
}

func (r *run) add(end int64, events ...models.Event) {
	if len(events) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = append(r.lines, eventLine{events, end})
	close(r.more)
	r.more = make(chan struct{})
}

func (r *run) usageSoFar() models.Usage {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.soFar
}

// eventsAfter returns the next batch of events, and the offset that follows
// it. more is closed when another line has been read.
func (r *run) eventsAfter(offset int64) (events []models.Event, end int64, more <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	rest := r.lines[sort.Search(len(r.lines), func(i int) bool { return r.lines[i].end > offset }):]
	for _, line := range rest[:min(len(rest), maxBatch)] {
		events, end = append(events, line.events...), line.end
	}
	return events, end, r.more
}

func (r *run) wait(ctx context.Context) (providers.Report, error) {
	select {
	case <-r.done:
		return r.report, r.err
	case <-ctx.Done():
		return providers.Report{}, ctx.Err()
	}
}

// The contents of a run's folder.
const (
	keeperDir  = "keeper"
	originFile = "origin"
	reportFile = "report"
)

type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) save(name string, value any) error {
	data, err := json.Marshal(value)
	return errors.Join(err, os.MkdirAll(string(f), 0o700), os.WriteFile(f.path(name), data, 0o600))
}

// load reports whether it could fill value. A file that a crash cut short counts as missing.
func (f folder) load(name string, value any) bool {
	data, err := os.ReadFile(f.path(name))
	return err == nil && json.Unmarshal(data, value) == nil
}
