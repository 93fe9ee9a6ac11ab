package local

import (
	"context"
	"errors"
	"os"
	"time"

	"bdx/activities/git"
	"bdx/activities/process"
	"bdx/activities/process/sandbox"
	"bdx/models"
)

// maxTail is how much of the end of a failed check's output is kept, in bytes.
const maxTail = 2500

// Clones returns the host's checkouts.
func (h *Host) Clones() *git.Checkouts { return h.clones }

// Try carries out a trial, each command of it under a keeper and within limit.
// Nobody approves a trial, so it needs the sandbox.
func (h *Host) Try(ctx context.Context, src git.Source, t git.Trial, limit time.Duration) (git.Verdict, error) {
	if h.unsandboxed != "" {
		return git.Verdict{}, errors.New("work is only merged and verified in the sandbox, and " + h.unsandboxed)
	}
	return h.clones.Try(ctx, src, t, func(ctx context.Context, clone *git.Clone, argv, env []string) (string, error) {
		defer h.discard(h.privatePath(clone.Root, ""))
		return h.runner(limit)(ctx, clone, argv, env)
	})
}

// runner runs each command under a keeper, which ends all its processes at the
// limit, with its context, or when this process dies.
func (h *Host) runner(limit time.Duration) git.Runner {
	return func(ctx context.Context, clone *git.Clone, argv, env []string) (string, error) {
		policy, ambient, err := h.confine(clone, sandbox.Grant{})
		if err != nil {
			return "", err
		}
		folder := h.path(trialsDir, models.NewID("trial"))
		defer h.endTrial(folder)
		p, err := h.keepers.Start(ctx, folder, process.Spec{
			Argv: append([]string{"/bin/sh", "-c", `exec "$@" >&2`, "sh"}, argv...), // one stream keeps the order
			Dir:  clone.Dir, Env: append(ambient, env...), Policy: policy, TimeLimit: limit, Secrets: h.cfg.Scrubber.Forms(),
			Lease: 2 * limit, // so it needs no renewal
		})
		if err != nil {
			return "", err
		}
		if lease, err := p.Lease(); err == nil { // or else it has ended already
			defer lease.Close()
		}
		switch exit, err := p.Wait(ctx); {
		case err != nil || exit.Success():
			return "", err
		case exit.Lost || exit.Error != "" || exit.Stopped == process.LeaseEnded: // which says nothing of the work
			return "", errors.New("the command " + exit.String())
		default:
			return paragraphs(exit.String()+".", complaint(p, maxTail)), nil
		}
	}
}

// endTrial stops a trial's command if it still runs, and removes its folder.
func (h *Host) endTrial(folder string) {
	ctx := context.Background()
	if p, err := process.Attach(ctx, folder); err == nil {
		_, _ = p.Stop(ctx, process.Cancelled) // failing that, its time limit holds
	}
	h.discard(folder)
}

// endOldTrials stops what an earlier process was trying out, as that is done again.
func (h *Host) endOldTrials() {
	entries, _ := os.ReadDir(h.path(trialsDir)) // a new data folder has none
	for _, entry := range entries {
		h.background.Go(func() { h.endTrial(h.path(trialsDir, entry.Name())) })
	}
}
