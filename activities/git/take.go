package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"

	"bdx/models"
)

// Take returns the mission's clone, set up and on the branch of topic, which
// it continues if it exists. Later calls for the mission return the same
// folder: as it was left, or made again from the branch if it was removed.
func (cs *Checkouts) Take(ctx context.Context, src Source, missionID, topic string) (*Clone, error) {
	defer cs.lock(missionID)()
	cs.working.Store(missionID, true)
	rec, err := cs.recordOf(missionID)
	first := errors.Is(err, fs.ErrNotExist)
	switch {
	case first:
		rec = cs.takeSpare(ctx, src)
		defer cs.refill(src)
	case err != nil:
		return nil, err
	case cs.present(rec):
		return cs.clone(rec), nil
	}
	if err = cs.bringUp(ctx, rec, src, topic); err == nil && first {
		err = cs.assign(missionID, rec)
	}
	if err != nil {
		if first {
			cs.later("remove a clone", func(ctx context.Context) error { return cs.discard(ctx, rec) })
		}
		return nil, err
	}
	return cs.clone(rec), nil
}

func (cs *Checkouts) newRecord(src Source) *record {
	id := models.NewID("clone")[:len("clone_")+16]
	cs.made.Store(id, true)
	return &record{ID: id, Project: src.Project}
}

// bringUp readies a clone that holds no work for a run on topic.
func (cs *Checkouts) bringUp(ctx context.Context, rec *record, src Source, topic string) error {
	p, refs, err := cs.plan(ctx, src)
	if err != nil {
		return err
	}
	if rec.Branch == "" {
		rec.Branch = refs.branchFor(topic)
	}
	if rec.Tip = refs.commit(heads + rec.Branch); rec.Tip != "" {
		merged := false
		if p.base.Commit != "" {
			if merged, err = p.repo.contains(ctx, p.base.Commit, rec.Tip); err != nil {
				return err
			}
		}
		if !merged {
			p.start = rec.Tip
		}
	}
	w := cs.workspace(rec)
	if !cs.present(rec) || !p.metBy(rec) {
		err = w.prepare(ctx, p)
	} else if rec.Tip != "" {
		err = cs.save(rec)
	}
	if err != nil {
		return err
	}
	return w.files(func(root *os.Root) error { return switchTo(root, rec.Branch, rec.Start) })
}

// switchTo puts HEAD on a new branch at the commit that is checked out.
func switchTo(root *os.Root, branch, commit string) error {
	if commit != "" {
		if err := writeFile(root, path.Join(".git", heads, branch), commit+"\n"); err != nil {
			return err
		}
	}
	return writeFile(root, ".git/HEAD", "ref: "+heads+branch+"\n")
}

// plan is what a clone should be.
type plan struct {
	repo   repository
	base   base
	start  string
	recipe recipe
}

func (cs *Checkouts) plan(ctx context.Context, src Source) (p plan, r refs, err error) {
	if p.repo, err = cs.open(ctx, src); err != nil {
		return p, r, err
	}
	if r, err = p.repo.refs(ctx); err != nil {
		return p, r, err
	}
	if p.base, err = r.base(ctx, src); err != nil {
		return p, r, err
	}
	p.start = p.base.Commit
	if src.Dir != "" || src.Remote != nil {
		p.recipe, err = newRecipe(cs.cfg.Projects[src.Project], p.repo)
	}
	return p, r, err
}

func (p plan) metBy(rec *record) bool {
	return rec.Repo == p.repo && rec.Base == p.base && rec.Start == p.start && rec.Recipe == p.recipe.digest
}
