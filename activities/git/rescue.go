package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Limits on what one clone can make bdx do.
const (
	maxNesting = 8
	maxTips    = 200
)

// rescue hands over all that is new in a workspace, innermost repository first.
func (w workspace) rescue(ctx context.Context, depth int) error {
	if depth > maxNesting {
		return fmt.Errorf("repositories are nested more than %d deep", maxNesting)
	}
	if !w.outside() { // a worktree's lock files are in the clone
		if err := w.files(unlock); err != nil {
			return err
		}
	}
	if err := w.mendIndex(ctx); err != nil {
		return err
	}
	inner, err := w.repositories(ctx)
	if err != nil {
		return err
	}
	for _, name := range inner {
		if err := w.nested(name).rescue(ctx, depth+1); err != nil {
			return err
		}
	}
	if err := w.commitLeftovers(ctx); err != nil {
		return err
	}
	tips, err := w.tips(ctx)
	if err != nil {
		return err
	}
	if len(tips) > 1+maxTips { // HEAD is among them
		return fmt.Errorf("the clone has more than %d branches and stashes", maxTips)
	}
	if slices.ContainsFunc(tips, func(t tip) bool { return !objectID.MatchString(t.commit) }) {
		return errors.New("the clone's refs are damaged")
	}
	first := true
	for _, t := range tips {
		if fresh, err := w.isNew(ctx, t.commit); err != nil {
			return err
		} else if !fresh {
			continue
		}
		if err := w.handOver(ctx, t, first && !t.stash); err != nil {
			return err
		}
		first = false
	}
	return nil
}

// mendIndex rebuilds an index that is damaged, or that would hide a change.
func (w workspace) mendIndex(ctx context.Context) error {
	flags, err := w.git(ctx, "ls-files", "-v", "-z")
	if err != nil && w.sub == "" && ctx.Err() == nil {
		if err = w.files(func(root *os.Root) error { return root.RemoveAll(".git/index") }); err == nil {
			_, err = w.git(ctx, "read-tree", "HEAD")
		}
	}
	// A file that a sparse checkout left out has not been deleted.
	hidden := slices.DeleteFunc(unwatched(flags), func(name string) bool { return !w.holds(name) })
	if err != nil || len(hidden) == 0 {
		return err
	}
	for _, option := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
		c := w.command(ctx, "update-index", option, "-z", "--stdin")
		c.Stdin = strings.NewReader(strings.Join(hidden, "\x00"))
		err = errors.Join(err, c.run())
	}
	return err
}

// unwatched picks from git ls-files -v the files that git was told not to look at.
func unwatched(listing string) (names []string) {
	for _, entry := range entries(listing, 0) {
		if tag, name, _ := strings.Cut(entry, " "); tag != "H" && tag != "M" {
			names = append(names, name)
		}
	}
	return names
}

// repositories lists the submodules, worktrees and other repositories in the workspace.
func (w workspace) repositories(ctx context.Context) ([]string, error) {
	links, err := w.gitlinks(ctx)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(links))
	for _, name := range names {
		// Git overlooks files in the folder of a submodule that is not checked out.
		if sub := w.nested(name); !sub.holds(".git") && sub.holdsAnything() {
			if _, err := sub.git(ctx, "init", "--quiet", "--object-format="+w.Repo.Format); err != nil {
				return nil, err
			}
		}
	}
	untracked, err := w.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	for _, name := range entries(untracked, 0) {
		if folder, ok := strings.CutSuffix(name, "/"); ok && filepath.IsLocal(folder) { // git enters any other folder
			names = append(names, folder)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !w.holds(name + "/.git") })
	if err != nil || w.sub != "" {
		return names, err
	}
	worktrees, err := w.worktrees(ctx)
	return append(names, worktrees...), err
}

// worktrees lists those that the agent added, ignored or not: by their place
// in the clone, or else by their absolute paths.
func (w workspace) worktrees(ctx context.Context) (names []string, err error) {
	root, err := filepath.EvalSymlinks(w.cs.path(clonesDir, w.ID))
	if err != nil {
		return nil, err
	}
	list, err := w.git(ctx, "worktree", "list", "--porcelain")
	for _, line := range entries(list, '\n') {
		dir, ok := strings.CutPrefix(line, "worktree ")
		if dir = filepath.Clean(dir); !ok || dir == root || !filepath.IsAbs(dir) {
			continue
		}
		if _, err := os.Lstat(dir + "/.git"); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		name := strings.TrimPrefix(dir, root+"/")
		if worktree := w.nested(name); worktree.outside() {
			if err := worktree.makeReadable(ctx); err != nil {
				return nil, err
			}
		}
		names = append(names, name)
	}
	return names, err
}

// commitLeftovers commits the files as they stand, conflict markers and all.
func (w workspace) commitLeftovers(ctx context.Context) error {
	if _, err := w.git(ctx, "add", "--all", "--sparse"); err != nil {
		return err
	}
	if err := w.unstageCopies(ctx); err != nil {
		return err
	}
	// A nested repository needs a commit before its parent can refer to it.
	if _, err := w.git(ctx, "rev-parse", "--quiet", "--verify", "HEAD"); w.sub == "" || err == nil {
		if _, err := w.git(ctx, "diff", "--cached", "--quiet", "--no-ext-diff", "--ignore-submodules=none"); !saidNo(err) {
			return err
		}
	}
	_, err := w.git(ctx, "commit", "--quiet", "--allow-empty", "--message=Save the work that the agent left uncommitted")
	return err
}

// tip is a commit that may hold work.
type tip struct {
	commit string
	what   string // for the user
	stash  bool
}

// tips lists HEAD, the mission's branch, other branches and stashes, in that order.
func (w workspace) tips(ctx context.Context) ([]tip, error) {
	var tips []tip
	head, err := w.git(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	if err == nil {
		tips = append(tips, tip{commit: head, what: "The work"})
	} else if !saidNo(err) {
		return nil, err
	}
	if common, err := w.git(ctx, "rev-parse", "--git-dir", "--git-common-dir"); err != nil {
		return nil, err
	} else if dirs := entries(common, '\n'); len(slices.Compact(dirs)) > 1 && len(tips) > 0 {
		return tips, nil // a worktree's other refs are its repository's
	}
	branches, err := w.git(ctx, "for-each-ref", "--format=%(objectname) %(refname:strip=2)", heads)
	if err != nil {
		return nil, err
	}
	own := len(tips)
	for _, line := range entries(branches, '\n') {
		commit, name, _ := strings.Cut(line, " ")
		at := len(tips)
		if name == w.Branch {
			at = own
		}
		tips = slices.Insert(tips, at, tip{commit: commit, what: fmt.Sprintf("The agent's branch %.100q", name)})
	}
	stashes, err := w.git(ctx, "stash", "list", "--format=%H")
	if err != nil {
		return nil, err
	}
	for _, commit := range entries(stashes, '\n') {
		tips = append(tips, tip{commit, "A stash", true})
	}
	return tips, nil
}

func (w workspace) isNew(ctx context.Context, commit string) (bool, error) {
	known := w.known()
	if slices.Contains(known, commit) {
		return false, nil
	}
	if w.sub != "" {
		known = append(known, "--remotes")
	}
	out, err := w.git(ctx, slices.Concat([]string{"rev-list", "--ignore-missing", "-1", commit, "--not"}, known, []string{"--"})...)
	return out != "", err
}
