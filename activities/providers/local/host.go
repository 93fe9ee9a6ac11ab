// Package local runs coding agents on this machine: Claude Code, Codex, and any
// that speaks the Agent Client Protocol. Each run has a keeper, and each mission
// a clone; the agents differ only in their command and their dialect.
package local

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"bdx/activities/git"
	"bdx/activities/process"
	"bdx/activities/process/sandbox"
	"bdx/activities/providers"
	"bdx/config"
)

// The folders under the data folder's "agents".
const (
	runsDir    = "runs"    // by mission and job key
	privateDir = "private" // by clone
	trialsDir  = "trials"  // the keepers of setups, merges and checks
	trashDir   = "trash"
)

// Host is what the local providers share. The running program must serve
// process.Command and bridge.Command.
type Host struct {
	cfg         *config.Config
	log         *slog.Logger
	sandbox     *sandbox.Sandbox
	unsandboxed string // the reason, if so
	defaultACP  string
	keepers     *process.Keepers
	clones      *git.Checkouts

	runs       sync.Map        // *run, by folder
	ctx        context.Context // of the background work
	stop       context.CancelFunc
	background sync.WaitGroup
}

// Open probes the sandbox and starts a spare keeper.
func Open(cfg *config.Config, log *slog.Logger) (h *Host, err error) {
	h = &Host{cfg: cfg, log: log, defaultACP: defaultACP(cfg)}
	if h.sandbox, err = NewSandbox(cfg); err != nil {
		return nil, err
	}
	if !cfg.Agents.Sandbox {
		h.unsandboxed = "agents.sandbox is off"
	} else if err := sandbox.Probe(); err != nil {
		h.unsandboxed = err.Error()
	}
	if err := os.MkdirAll(h.path(trashDir), 0o700); err != nil {
		return nil, err
	}
	h.ctx, h.stop = context.WithCancel(context.Background())
	h.keepers, h.clones = process.NewKeepers(), git.New(cfg, h.startInClone, log)
	h.clones.Setup = h.runner(git.CommandLimit)
	h.keepers.KeepAwake = cfg.Agents.KeepAwake
	return h, nil
}

// NewSandbox returns the sandbox that the settings describe.
func NewSandbox(cfg *config.Config) (*sandbox.Sandbox, error) {
	return sandbox.New(sandbox.Options{
		State: cfg.DataDir, Protected: cfg.Files,
		Read: cfg.Agents.SandboxRead, Write: cfg.Agents.SandboxWrite, PassEnv: cfg.Agents.PassEnv,
	})
}

// Close ends the background work. Agents carry on, for the next Host to find.
func (h *Host) Close() {
	h.stop()
	h.background.Wait()
	h.clones.Close()
	h.keepers.Close()
}

// Provider returns the provider with one of this package's ids. If its program
// cannot be run, the error is a *providers.InactiveError.
func (h *Host) Provider(id string) (providers.Provider, error) {
	p := provider{Host: h, agent: agents[id], id: id}
	// Making a command has the scrubber hold its credentials, as it must before
	// the runs of an earlier process are collected.
	_, err := h.defaultCommand(id)
	for _, project := range h.cfg.Projects {
		if c, problem := p.command(h, project, "", ""); problem == nil && installed(c.program) {
			err = nil
		}
	}
	if err != nil {
		return nil, &providers.InactiveError{ID: id, Code: id + "_unavailable", Reason: err.Error()}
	}
	return p, nil
}

// Warm keeps a clone of src ready, if its setup command would run in the sandbox.
func (h *Host) Warm(src git.Source) {
	if h.unsandboxed == "" {
		h.clones.Warm(src)
	}
}

// Sweep clears away what earlier processes left, other than for live missions.
// Call it before Warm, and before any run can start.
func (h *Host) Sweep(ctx context.Context, live func(missionID string) bool) error {
	owners, err := h.clones.Owners()
	if err != nil {
		return err
	}
	h.endOldTrials()
	h.sweep(trashDir, func(string) bool { return true })
	h.sweep(privateDir, func(clone string) bool { return owners[clone] == "" })
	return h.clones.Sweep(ctx, live)
}

func (h *Host) sweep(dir string, unwanted func(name string) bool) {
	entries, _ := os.ReadDir(h.path(dir)) // a new data folder has none
	for _, entry := range entries {
		if unwanted(entry.Name()) {
			h.discard(h.path(dir, entry.Name()))
		}
	}
}

func (h *Host) path(elem ...string) string {
	return filepath.Join(h.cfg.DataDir, "agents", filepath.Join(elem...))
}
