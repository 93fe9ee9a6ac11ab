package terminal

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
)

const secret = "hunter2-the-long-way"

// rig is a running Service on real keepers.
type rig struct {
	*testing.T
	*Service
	ctx  context.Context
	dir  string
	halt func()
}

func newConfig(t *testing.T) *config.Config {
	return &config.Config{DataDir: t.TempDir(), OSExec: true, Scrubber: config.NewScrubber(secret)}
}

func newRig(t *testing.T) *rig {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	r := &rig{T: t, ctx: ctx, dir: t.TempDir()}
	r.run(storetest.Open(t), newConfig(t))
	t.Cleanup(func() {
		r.halt()
		folders, _ := os.ReadDir(r.here.dir)
		for _, folder := range folders {
			_ = r.here.stop(context.Background(), folder.Name())
		}
	})
	return r
}

func (r *rig) run(s *store.Store, cfg *config.Config) {
	service := NewService(s, cfg, slog.New(slog.DiscardHandler))
	ctx, cancel := context.WithCancel(r.ctx)
	done := make(chan error)
	go func() { done <- service.Run(ctx) }()
	r.Service, r.halt = service, func() { cancel(); <-done }
}

func (r *rig) write(f func(*store.Tx) error) { require.NoError(r, r.store.Write(r.ctx, f)) }

// replay restarts the service as if it had died before recording a start.
func (r *rig) replay(t models.Terminal) {
	r.halt()
	r.write(func(tx *store.Tx) error {
		return tx.UpdateTerminal(t.ID, func(t *models.Terminal) { t.State = models.TerminalStarting })
	})
	r.run(r.store, r.cfg)
	r.spawn(t)
}

func (r *rig) job(id, script string) models.Terminal {
	return models.Terminal{ID: id, Dir: r.dir, Argv: []string{"sh", "-c", script}}
}

// try queues a terminal unless its id is taken, and returns it once it has
// started, or else why it has not.
func (r *rig) try(t models.Terminal) (models.Terminal, error) {
	t.State = models.TerminalQueued
	err := r.store.Write(r.ctx, func(tx *store.Tx) error {
		if _, err := tx.Terminal(t.ID); err == nil {
			return nil
		}
		return tx.CreateTerminal(&t)
	})
	if err == nil {
		t, err = r.await(r.ctx, t.ID, func(t models.Terminal) bool { return t.Attachable() || t.Ended() })
	}
	if t.State == models.TerminalRefused {
		err = errors.New(t.Ending)
	}
	return t, err
}

func (r *rig) spawn(t models.Terminal) models.Terminal {
	t, err := r.try(t)
	require.NoError(r, err)
	return t
}

func (r *rig) wait(id string) models.Terminal {
	t, err := r.await(r.ctx, id, models.Terminal.Ended)
	require.NoError(r, err)
	return t
}

func (r *rig) press(t models.Terminal, keys string) {
	stream, err := r.Attach(r.ctx, t, 0)
	require.NoError(r, err)
	require.NoError(r, stream.Send(models.TerminalInput{Keys: []byte(keys)}))
}

func (r *rig) read(name string) string {
	text, err := os.ReadFile(filepath.Join(r.dir, name))
	require.NoError(r, err)
	return string(text)
}

// connect joins a host that offers r.dir, and returns what cuts its link.
func (r *rig) connect(cfg *config.Config) (cut func()) {
	host, err := NewHost(r.ctx, cfg, cfg.DataDir, []string{r.dir})
	require.NoError(r, err)
	near, far := net.Pipe()
	go host.Serve(r.ctx, far)       //nolint:errcheck // it ends with the link
	go r.Relay(r.ctx, "desk", near) //nolint:errcheck // so does this
	require.Eventually(r, func() bool { return r.machine("desk") != nil }, time.Minute, time.Millisecond)
	return func() {
		near.Close()
		require.Eventually(r, func() bool { return len(r.Hosts()) == 0 }, time.Minute, time.Millisecond)
	}
}

func TestAFastExitIsRecordedWithACleanTail(t *testing.T) {
	r := newRig(t)
	r.spawn(r.job("a", `seq 500; printf '\033[31mred\033[0m hunter2-\033[1mthe-long-way\a\n'; exit 3`))
	ended := r.wait("a")
	assert.Equal(t, new(3), ended.ExitCode)
	assert.True(t, strings.HasSuffix(ended.Tail, "499\n500\nred [redacted]"), ended.Tail)
	assert.Len(t, strings.Split(ended.Tail, "\n"), tailLines)
}

func TestAReplayStartsNothingTwice(t *testing.T) {
	r := newRig(t)
	job := r.job("a", "echo ran >> log; read line")
	r.spawn(job)
	r.replay(job)
	r.press(job, "\r")
	assert.True(t, r.wait("a").Succeeded())
	assert.True(t, r.spawn(job).Succeeded())
	assert.Equal(t, "ran\n", r.read("log"))
}

func TestAReplayTypesNothingTwice(t *testing.T) {
	t.Setenv("SHELL", "/bin/sh")
	r := newRig(t)
	shell := models.Terminal{ID: "a", Dir: r.dir, Prefill: []string{"echo", "once"}}
	r.spawn(shell)
	r.replay(shell)
	r.press(shell, " > log; exit\r")
	r.wait("a")
	assert.Equal(t, "once\n", r.read("log"))
}

func TestRefusalsAreFinalAndRunNothing(t *testing.T) {
	r := newRig(t)
	for want, change := range map[string]func(*models.Terminal){
		"is not a folder":    func(t *models.Terminal) { t.Dir += "/missing" },
		"absolute path":      func(t *models.Terminal) { t.Dir = "." },
		"is not connected":   func(t *models.Terminal) { t.Host = "desk" },
		"too many arguments": func(t *models.Terminal) { t.Argv, t.Prefill = nil, make([]string, 400) },
		"no NUL":             func(t *models.Terminal) { t.Argv = append(t.Argv, "\x00") },
		"larger than":        func(t *models.Terminal) { t.Argv = append(t.Argv, strings.Repeat("x", models.MaxTerminalCommand)) },
		"a terminal's id":    func(t *models.Terminal) { t.ID = "../up" },
	} {
		job := r.job(models.NewID("term"), "touch ran")
		change(&job)
		_, err := r.try(job)
		assert.ErrorContains(t, err, want)
	}
	r.halt()
	r.cfg.OSExec = false
	r.run(r.store, r.cfg)
	_, err := r.try(r.job("a", "touch ran"))
	assert.ErrorContains(t, err, "BDX_OS_EXEC=1")
	assert.NoFileExists(t, filepath.Join(r.dir, "ran"))
}

func TestAHostKeepsToItsOwnLimits(t *testing.T) {
	r, cfg, outside := newRig(t), newConfig(t), t.TempDir()
	cfg.OSExec = false
	require.NoError(t, os.Symlink(outside, filepath.Join(r.dir, "link")))
	require.NoError(t, os.Mkdir(r.dir+"-next", 0o700))
	r.connect(cfg)
	for _, dir := range []string{outside, r.dir + "/..", r.dir + "/link", r.dir + "/link/..", r.dir + "-next"} {
		_, err := r.try(models.Terminal{ID: models.NewID("term"), Host: "desk", Dir: dir})
		assert.ErrorContains(t, err, "offers no folder", dir)
	}
	job := r.job("a", "touch ran")
	job.Host = "desk"
	_, err := r.try(job)
	assert.ErrorContains(t, err, "BDX_OS_EXEC=1 on the host desk")
	assert.NoFileExists(t, filepath.Join(r.dir, "ran"))
}

func TestAHeadlessJobDiesWithItsRelayAndAShellDoesNot(t *testing.T) {
	t.Setenv("SHELL", "/bin/sh")
	r, cfg := newRig(t), newConfig(t)
	cut := r.connect(cfg)
	job, shell := r.job("job", "echo working; touch began; exec sleep 600"), models.Terminal{ID: "shell", Host: "desk", Dir: r.dir}
	job.Host = "desk"
	r.spawn(job)
	r.spawn(shell)
	require.Eventually(t, func() bool { _, err := os.Stat(filepath.Join(r.dir, "began")); return err == nil }, time.Minute, time.Millisecond)
	cut()
	_, err := r.await(r.ctx, "shell", func(t models.Terminal) bool { return t.Unreachable })
	require.NoError(t, err)

	r.connect(cfg)
	ended := r.wait("job")
	assert.Equal(t, relayDropped, ended.Ending)
	assert.Equal(t, "working", ended.Tail)
	assert.Nil(t, ended.ExitCode)
	r.press(shell, "exit 0\r")
	assert.True(t, r.wait("shell").Succeeded())
}
