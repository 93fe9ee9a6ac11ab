// Package terminal runs shells and headless jobs on pseudo-terminals, under
// keepers: on the server's machine, or on a desktop that `bdx host` relays.
package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bdx/activities/process"
	"bdx/config"
	"bdx/models"
)

const (
	// keepScrollback is how long an ended terminal's output stays on its machine.
	keepScrollback = 7 * 24 * time.Hour
	// tailLines and tailRunes bound the output that is kept in a terminal's row.
	tailLines, tailRunes = 40, 4000
	// tailSource is how much raw output a tail is made from.
	tailSource = 256 << 10
)

// machine is where terminals run. Every method can be repeated. A *models.Error
// is the machine's last word; after any other error, the outcome is unknown.
type machine interface {
	start(ctx context.Context, t models.Terminal) error
	stop(ctx context.Context, id string) error
	wait(ctx context.Context, id string) (outcome, error)
	attach(ctx context.Context, id string, offset int64) (models.TerminalStream, error)
}

// outcome is how a terminal ended.
type outcome struct {
	Exit process.Exit
	Tail string
}

// local is the machine that this process is on.
type local struct {
	dir      string // holds a keeper's folder for each terminal
	keepers  *process.Keepers
	scrubber *config.Scrubber
	// lease, if set, is that of each headless job.
	lease time.Duration
}

func (l *local) start(ctx context.Context, t models.Terminal) error {
	if err := t.Validate(); err != nil {
		return err
	}
	if _, err := l.find(ctx, t.ID); models.CodeOf(err) == models.NotFound {
		if info, err := os.Stat(t.Dir); err != nil || !info.IsDir() {
			return models.Errorf(models.BadRequest, "%q is not a folder on %s", t.Dir, t.Machine())
		}
	}
	spec := process.Spec{
		Argv: t.Argv, Dir: t.Dir, Env: environment(l.scrubber), Lease: l.lease,
		Secrets: l.scrubber.Forms(), Terminal: &process.Size{Rows: 24, Cols: 80},
	}
	typed := models.TypedLine(t.Prefill)
	if !t.Headless() {
		spec.Argv, spec.Env, spec.Lease = []string{shell(typed.Line != "")}, append(spec.Env, typed.Variables...), 0
	}
	folder := filepath.Join(l.dir, t.ID)
	p, err := l.keepers.Start(ctx, folder, spec)
	if err != nil || typed.Line == "" {
		return err
	}
	return typeOnce(ctx, p, folder, typed.Line)
}

func (l *local) find(ctx context.Context, id string) (*process.Process, error) {
	if err := models.CheckPlainName("a terminal's id", id); err != nil {
		return nil, err
	}
	p, err := process.Attach(ctx, filepath.Join(l.dir, id))
	if errors.Is(err, process.ErrNeverStarted) {
		return nil, models.Errorf(models.NotFound, "its machine has no record of it")
	}
	return p, err
}

func (l *local) stop(ctx context.Context, id string) error {
	p, err := l.find(ctx, id)
	if err == nil {
		_, err = p.Stop(ctx, process.Cancelled)
	}
	return err
}

func (l *local) wait(ctx context.Context, id string) (outcome, error) {
	p, err := l.find(ctx, id)
	if err != nil {
		return outcome{}, err
	}
	exit, err := p.Wait(ctx)
	if err != nil {
		return outcome{}, err
	}
	output, err := io.ReadAll(p.Snapshot(process.Stdout, 0))
	return outcome{exit, tail(l.scrubber, string(output[max(len(output)-tailSource, 0):]))}, err
}

// tail returns the last lines of output. It cleans before it cuts, so that a cut
// cannot leave half of a secret.
func tail(scrubber *config.Scrubber, output string) string {
	lines := strings.Split(strings.TrimSpace(scrubber.Clean(output, 2*tailSource)), "\n")
	last := []rune(strings.Join(lines[max(len(lines)-tailLines, 0):], "\n"))
	return string(last[max(len(last)-tailRunes, 0):])
}

// keepTidy removes old scrollback, daily, until ctx ends. What it cannot remove
// waits for the next round.
func (l *local) keepTidy(ctx context.Context) {
	for {
		entries, _ := os.ReadDir(l.dir)
		for _, entry := range entries {
			info, err := entry.Info()
			if err != nil || time.Since(info.ModTime()) < keepScrollback {
				continue
			}
			if p, err := l.find(ctx, entry.Name()); err == nil {
				if state, _ := p.State(); state.Exit != nil {
					_ = os.RemoveAll(filepath.Join(l.dir, entry.Name()))
				}
			}
		}
		if !sleep(ctx, 24*time.Hour) {
			return
		}
	}
}

// sleep waits, and reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
