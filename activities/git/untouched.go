package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

const packedRefs = ".git/packed-refs"

// unusual names what only the full rescue understands.
var unusual = []string{".gitmodules", ".git/worktrees", ".git/reftable", ".git/commondir"}

// untouched is the quick test for a clone that holds nothing new. In any doubt
// it says no.
func (w workspace) untouched(ctx context.Context) bool {
	if len(w.Modules) > 0 || slices.ContainsFunc(unusual, w.holds) {
		return false
	}
	var status, flags string
	var commits []string
	var all errgroup.Group
	all.Go(func() (err error) {
		c := w.command(ctx, "status", "--porcelain=v2", "--branch", "--untracked-files=normal", "--ignore-submodules=none", "--no-renames")
		c.Env = append(c.Env, "GIT_OPTIONAL_LOCKS=0")
		c.strict = true // git only warns of a folder that it cannot read
		status, err = c.output()
		return err
	})
	all.Go(func() (err error) {
		flags, err = w.git(ctx, "ls-files", "-v", "-z")
		return err
	})
	all.Go(func() error {
		return w.files(func(root *os.Root) (err error) {
			commits, err = tips(root)
			return err
		})
	})
	if all.Wait() != nil || len(unwatched(flags)) > 0 {
		return false
	}
	for _, line := range entries(status, '\n') {
		if head, ok := strings.CutPrefix(line, "# branch.oid "); ok && head != "(initial)" {
			commits = append(commits, head)
		} else if !strings.HasPrefix(line, "#") {
			return false
		}
	}
	known := w.known()
	return !slices.ContainsFunc(commits, func(commit string) bool { return !slices.Contains(known, commit) })
}

// tips returns what a clone's branches and stash hold, packed or not, which
// spares a third process. It reads only plain files of a plausible size.
func tips(root *os.Root) ([]string, error) {
	var values []string
	visit := func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || entry.IsDir() {
			return err
		}
		if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > maxOutput {
			return fs.ErrInvalid
		}
		text, err := root.ReadFile(name)
		for line := range strings.Lines(string(text)) {
			// A packed ref has its name after it. Tags are not work.
			value, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
			if name != packedRefs || ref == "refs/stash" || strings.HasPrefix(ref, heads) {
				values = append(values, value)
			}
		}
		return err
	}
	for _, name := range []string{".git/refs/heads", ".git/refs/stash", packedRefs} {
		if err := fs.WalkDir(root.FS(), name, visit); err != nil {
			return nil, err
		}
	}
	return values, nil
}
