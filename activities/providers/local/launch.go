package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"bdx/activities/git"
	"bdx/activities/ledger"
	"bdx/activities/process"
	"bdx/activities/process/sandbox"
	"bdx/activities/providers"
	"bdx/models"
)

// origin is where a run takes up its conversation.
type origin struct {
	Session string
	// Total is what the session had used, of what its agent counts that way.
	Total models.Usage
	// Unheard is the prompt of a run that has no session yet. If it never gets
	// one, the next run begins with this.
	Unheard string
	Clone   string // its root
	Began   time.Time
}

func (p provider) Launch(ctx context.Context, job providers.Job) (providers.Handle, error) {
	h := handleOf(job)
	if _, err := p.attach(ctx, h); !errors.Is(err, providers.ErrUnknownRun) {
		return h, err // a repeated call must not disturb the first
	}
	f, spec, err := p.prepare(ctx, job)
	if err != nil {
		return providers.Handle{}, fmt.Errorf("%w: %w", providers.ErrRefused, err)
	}
	_, err = p.keepers.Start(ctx, f.path(keeperDir), spec)
	return h, err
}

// prepare readies everything that the job's agent needs, short of starting it.
func (p provider) prepare(ctx context.Context, job providers.Job) (f folder, spec process.Spec, err error) {
	if f, err = p.runFolder(handleOf(job)); err != nil {
		return f, spec, err
	}
	from, err := p.sequel(ctx, job.Previous)
	if err != nil {
		return f, spec, err
	}
	prompt := paragraphs(from.Unheard, job.Prompt)
	if from.Session == "" {
		from.Unheard = prompt
	}
	c, err := p.command(p.Host, p.cfg.Projects[job.Project.ID], prompt, from.Session)
	if err != nil {
		return f, spec, err
	}
	if job.CapUSD > 0 { // the agent counts from the start of its session
		limit := from.Total.Plus(models.Usage{CostUSD: &job.CapUSD}).CostUSD
		c.argv = append(c.argv, p.capFlag, strconv.FormatFloat(models.RoundUSD(*limit), 'f', -1, 64))
	}
	clone, err := p.takeClone(ctx, job)
	if err != nil {
		return f, spec, err
	}
	if spec, err = p.spec(job, c, clone); err == nil {
		from.Clone, from.Began = clone.Root, time.Now()
		err = f.save(originFile, from)
	}
	if err != nil {
		_, _ = p.clones.Collect(ctx, job.MissionID) // Release needs it, and reports a failure itself
		p.clones.Release(job.MissionID)
	}
	return f, spec, err
}

// sequel returns the origin of the run that follows another, or of a first one.
func (p provider) sequel(ctx context.Context, previous providers.Handle) (origin, error) {
	if previous.AgentID == "" {
		return origin{}, nil
	}
	r, err := p.attach(ctx, previous)
	if errors.Is(err, providers.ErrUnknownRun) {
		return origin{}, errors.New("the agent's session is no longer kept; retry the mission instead")
	} else if err != nil {
		return origin{}, err
	}
	if state, err := r.process.State(); state.Exit == nil {
		return origin{}, cmp.Or(err, errors.New("the agent is still at work"))
	}
	if _, err := r.wait(ctx); err != nil {
		return origin{}, err
	}
	next, total := r.origin, r.transcript.Total
	if plainName.MatchString(r.transcript.Session) {
		next.Session, next.Unheard = r.transcript.Session, ""
	}
	if total != (models.Usage{}) {
		next.Total = total
	}
	return next, nil
}

func (h *Host) takeClone(ctx context.Context, job providers.Job) (*git.Clone, error) {
	src, topic := git.Source{Project: job.Project.ID, Dir: job.Project.Dir, Remote: job.Repository, Ref: job.Base}, job.MissionID
	if job.Request.Implements() {
		topic = job.IssueID
	}
	clone, err := h.clones.Take(ctx, src, job.MissionID, topic)
	// A linked folder may hold only a ledger, which will do unless code is to be written.
	if errors.Is(err, git.ErrNoRepository) && (src.Remote != nil || !job.Request.Implements()) {
		src.Dir = ""
		clone, err = h.clones.Take(ctx, src, job.MissionID, topic)
	}
	if err == nil {
		h.Warm(src)
	}
	return clone, err
}

// spec gives the command its clone, its private folders and its ledger.
func (h *Host) spec(job providers.Job, c command, clone *git.Clone) (process.Spec, error) {
	access, err := ledger.Grant(h.cfg, job.Project, h.privatePath(clone.Root, ledgerDir))
	if err != nil {
		return process.Spec{}, err
	}
	grant := sandbox.Grant{Programs: slices.Compact([]string{c.argv[0], c.program, h.cfg.BdBin}), Read: slices.Concat(access.Read, c.read), Write: access.Write}
	for _, target := range c.links {
		grant.Write = append(grant.Write, target)
	}
	policy, env, err := h.confine(clone, grant)
	if err != nil {
		return process.Spec{}, err
	}
	if access.Bin != "" {
		env = withPath(env, filepath.Dir(access.Bin))
	}
	return process.Spec{
		Argv: c.argv, Dir: clone.Dir, Stdin: c.stdin, Policy: policy,
		Env:       slices.Concat(env, access.Env, c.env, []string{"BD_ACTOR=" + job.LedgerActor, "BEADS_ACTOR=" + job.LedgerActor}),
		TimeLimit: job.TimeLimit, StallAfter: h.cfg.Agents.StallAfter, Secrets: h.cfg.Scrubber.Forms(),
	}, c.furnish(h.private(clone.Root).Home)
}

// furnish puts the command's files and links in a home that its agent has had
// the run of, and so follows no link out of it.
func (c command) furnish(home string) error {
	if len(c.files)+len(c.links) == 0 {
		return nil
	}
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close()
	makeWay := func(name string) error {
		return errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.RemoveAll(name))
	}
	for name, text := range c.files {
		err = errors.Join(err, makeWay(name), root.WriteFile(name, []byte(text), 0o600))
	}
	for name, target := range c.links {
		err = errors.Join(err, makeWay(name), root.Symlink(target, name))
	}
	return err
}
