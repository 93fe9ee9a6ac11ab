package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bdx/e2e/harness"
	"bdx/models"
)

// reading is what the server uses between rounds, with only the long runs live.
type reading struct {
	missions                     float64 // so far
	rss, heap, goroutines, files float64
	disk                         float64 // bytes
	clones                       float64
	// In events: the mean history of the round's missions, and the longest of a long run.
	history, longHistory float64
}

func heading() string {
	return "missions  RSS MB  heap MB  goroutines  files  disk MB  history  long run's history"
}

func (r reading) String() string {
	return fmt.Sprintf("%8.0f  %6.0f  %7.0f  %10.0f  %5.0f  %7.1f  %7.0f  %18.0f",
		r.missions, r.rss/1e6, r.heap/1e6, r.goroutines, r.files, r.disk/1e6, r.history, r.longHistory)
}

func (s *site) read(ctx context.Context) (r reading, err error) {
	r.missions = float64(s.missions)
	if err := s.server.AwaitAlerts(ctx); err != nil {
		return r, err
	}
	for id := range s.latest.Range {
		if err := s.temporal.GetWorkflow(ctx, id.(string), "").Get(ctx, nil); err != nil {
			return r, err
		}
		events, err := s.historyLength(ctx, id.(string))
		if r.history += events / float64(s.perRound()); err != nil {
			return r, err
		}
	}
	for _, m := range s.longRuns {
		notRunning := harness.Until(func() error {
			m, err := s.server.Client.Get(ctx, m)
			if err == nil && m.Status != models.Running {
				err = fmt.Errorf("a long run is %q", m.Status)
			}
			return err
		})
		events, err := s.historyLength(ctx, m.ID)
		if err := errors.Join(notRunning, err); err != nil {
			return r, err
		}
		r.longHistory = max(r.longHistory, events)
	}
	if err := s.readGauges(ctx, &r); err != nil {
		return r, err
	}
	clones, err := os.ReadDir(filepath.Join(s.server.DataDir, "checkouts", "clones"))
	if err != nil {
		return r, err
	}
	r.clones = float64(len(clones))
	r.disk, err = folderSize(s.server.DataDir)
	return r, err
}

// readGauges takes the least of each gauge over some seconds, which leaves out
// what is merely under way.
func (s *site) readGauges(ctx context.Context, r *reading) error {
	gauges := map[string]*float64{
		"process_resident_memory_bytes": &r.rss, "go_memstats_next_gc_bytes": &r.heap, "go_goroutines": &r.goroutines, "process_open_fds": &r.files,
	}
	for _, least := range gauges {
		*least = math.Inf(1)
	}
	for range 6 {
		time.Sleep(500 * time.Millisecond)
		for series, least := range gauges {
			value, err := s.server.Metric(ctx, series)
			if *least = min(*least, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *site) historyLength(ctx context.Context, workflowID string) (float64, error) {
	described, err := s.temporal.DescribeWorkflowExecution(ctx, workflowID, "")
	return float64(described.GetWorkflowExecutionInfo().GetHistoryLength()), err
}

func folderSize(dir string) (size float64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil {
			size += float64(info.Size())
		} else if errors.Is(err, fs.ErrNotExist) {
			return nil // clones come and go
		}
		return err
	})
	return size, err
}

// maxClones allows for the spare, and for those about to be removed.
const maxClones = 4

// flat compares the last reading with the middle one. Disk must grow, as every
// mission is kept, so it is held to the rate between the first and the middle.
func flat(readings []reading) error {
	first, middle, last := readings[0], readings[len(readings)/2], readings[len(readings)-1]
	diskRate := max(middle.disk-first.disk, 0) / (middle.missions - first.missions)
	var grown []string
	for _, m := range []struct {
		name         string
		got, allowed float64
	}{
		{"resident memory", last.rss, 1.1*middle.rss + 48e6},
		{"the heap", last.heap, 1.1*middle.heap + 48e6},
		// Pools of these grow in steps, at any time. A leak shows in both halves.
		{"goroutines", min(middle.goroutines-first.goroutines, last.goroutines-middle.goroutines), 50},
		{"open files", min(middle.files-first.files, last.files-middle.files), 25},
		{"disk", last.disk - middle.disk, 1.25*diskRate*(last.missions-middle.missions) + 8e6}, // SQLite grows a journal at a time
		{"clones", last.clones, maxClones},
		{"a mission's history", last.history, middle.history + 4}, // a signal may come in its own task
		{"a long run's history", last.longHistory, middle.longHistory},
	} {
		if m.got > m.allowed {
			grown = append(grown, fmt.Sprintf("%s (%.0f, over %.0f)", m.name, m.got, m.allowed))
		}
	}
	if grown != nil {
		return errors.New("not flat: " + strings.Join(grown, ", "))
	}
	return nil
}
