package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// ErrCheckedOut means that the user is on a branch, which bdx so must not move.
var ErrCheckedOut = errors.New("is checked out, and bdx never moves a branch that you are on; switch to another")

// Integration is the branch on which autopilot gathers verified work.
type Integration struct {
	Branch, Tip string
	// Default is the default branch, and Lacks its tip if Tip does not contain that.
	Default, Lacks string
}

// Integration returns the branch, and makes it from the default one if need be.
func (cs *Checkouts) Integration(ctx context.Context, src Source) (Integration, error) {
	defer cs.lock("integration " + src.key())()
	repo, refs, err := cs.openRefs(ctx, src)
	if err != nil {
		return Integration{}, err
	}
	from, err := refs.base(ctx, src)
	if err != nil {
		return Integration{}, err
	}
	in := Integration{Branch: refs.branchFor("integration"), Default: cmp.Or(from.Branch, "the default branch")}
	switch in.Tip = refs.commit(heads + in.Branch); {
	case from.Commit == "":
		return in, errors.New("the repository has no commit to start from; make one")
	case in.Tip == "":
		in.Tip = from.Commit
		return in, repo.moveBranch(ctx, in.Branch, "", in.Tip)
	}
	current, err := repo.contains(ctx, in.Tip, from.Commit)
	if !current {
		in.Lacks = from.Commit
	}
	return in, err
}

// Advance moves the branch to a descendant of its tip, unless someone has
// moved it since in was read or has it checked out.
func (cs *Checkouts) Advance(ctx context.Context, src Source, in Integration, commit string) error {
	repo, err := cs.open(ctx, src)
	if err != nil {
		return err
	}
	if busy, err := repo.inUse(ctx, in.Branch); busy || err != nil {
		return cmp.Or(err, fmt.Errorf("%s %w", in.Branch, ErrCheckedOut))
	}
	if ahead, err := repo.contains(ctx, commit, in.Tip); !ahead {
		return cmp.Or(err, fmt.Errorf("%s does not follow from %s", commit, in.Branch))
	}
	return repo.moveBranch(ctx, in.Branch, in.Tip, commit)
}

// Lacks reports whether work, a commit or a branch, holds something that base
// does not. A branch that is gone holds nothing.
func (cs *Checkouts) Lacks(ctx context.Context, src Source, base, work string) (bool, error) {
	repo, refs, err := cs.openRefs(ctx, src)
	if err != nil {
		return false, err
	}
	if !objectID.MatchString(work) {
		if work = refs.commit(heads + work); work == "" {
			return false, nil
		}
	}
	has, err := repo.contains(ctx, base, work)
	return !has, err
}

func (cs *Checkouts) openRefs(ctx context.Context, src Source) (repository, refs, error) {
	repo, err := cs.open(ctx, src)
	if err != nil {
		return repo, refs{}, err
	}
	r, err := repo.refs(ctx)
	return repo, r, err
}
