package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// repository is where clones borrow from, and where their work arrives.
type repository struct {
	GitDir string // the one that all its worktrees share
	Format string // of object ids: sha1 or sha256
	Top    string // the user's checkout; "" in the cache
	Prefix string // the linked folder's path in it
}

func (r repository) command(ctx context.Context, args ...string) command {
	c := gitCommand(ctx, []string{"--git-dir=" + r.GitDir, "-c", "core.fsync=objects,reference"}, args)
	c.Dir, c.Env = r.GitDir, hostEnvironment()
	c.Cancel = func() error { return c.signal(syscall.SIGTERM) } // so that git leaves no lock file
	return c
}

func (r repository) git(ctx context.Context, args ...string) (string, error) {
	return r.command(ctx, args...).output()
}

// hostEnvironment is bdx's own, less what would point git at another repository.
func hostEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{
			"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_SHALLOW_FILE",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
		}, name)
	})
	return append(env, "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=60", "LC_ALL=C")
}

// locate finds the repository that a folder is in.
func locate(ctx context.Context, dir string) (repository, error) {
	c := gitCommand(ctx, []string{"-C", dir}, []string{
		"rev-parse", "--path-format=absolute", "--git-common-dir", "--show-object-format", "--show-toplevel", "--show-prefix",
	})
	c.Env = hostEnvironment()
	out, err := c.output()
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return repository{}, ErrNoRepository
	} else if err != nil {
		return repository{}, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 4 {
		return repository{}, fmt.Errorf("cannot use the repository at %q: it needs git %s or later, and a path without line breaks", dir, MinVersion)
	}
	return repository{GitDir: lines[0], Format: lines[1], Top: lines[2], Prefix: lines[3]}, nil
}

// MinVersion is the oldest git that has every option used here.
const MinVersion = "2.34"

// Describe says where missions in a linked folder would start from. It changes nothing.
func Describe(ctx context.Context, dir string) (string, error) {
	repo, err := locate(ctx, dir)
	if err != nil {
		return "", err
	}
	refs, err := repo.refs(ctx)
	if err != nil {
		return "", err
	}
	b, err := refs.defaultBranch(ctx)
	return cmp.Or(b.Branch, b.Commit, "an empty tree"), err
}

// open returns the source's repository, up to date.
func (cs *Checkouts) open(ctx context.Context, src Source) (repository, error) {
	if src.Dir == "" {
		return cs.cached(ctx, src)
	}
	if known, ok := cs.located.Load(src.Dir); ok && exists(known.(repository).GitDir) {
		return known.(repository), nil
	}
	r, err := locate(ctx, src.Dir)
	if err == nil {
		cs.located.Store(src.Dir, r)
	}
	return r, err
}

// objectFolders lists the repository's objects, and those it borrows in turn.
func (r repository) objectFolders(ctx context.Context) ([]string, error) {
	folders := []string{filepath.Join(r.GitDir, "objects")}
	if r.read("objects/info/alternates") == "" {
		return folders, nil
	}
	out, err := r.git(ctx, "count-objects", "-v")
	for _, line := range entries(out, '\n') {
		if folder, ok := strings.CutPrefix(line, "alternate: "); ok {
			if plain, err := strconv.Unquote(folder); err == nil {
				folder = plain
			}
			folders = append(folders, folder)
		}
	}
	return folders, err
}

// pin keeps gc from the commits that a clone borrows, and lets go of those
// given as "".
func (r repository) pin(ctx context.Context, name, base, start string) error {
	var script strings.Builder
	for suffix, commit := range map[string]string{"-base": base, "-start": start} {
		if commit == "" {
			fmt.Fprintln(&script, "delete", "refs/bdx/pins/"+name+suffix)
		} else {
			fmt.Fprintln(&script, "update", "refs/bdx/pins/"+name+suffix, commit)
		}
	}
	c := r.command(ctx, "update-ref", "--stdin")
	c.Stdin = strings.NewReader(script.String())
	return c.run()
}

func (r repository) has(ctx context.Context, commit string) bool {
	return r.command(ctx, "cat-file", "-e", commit+"^{commit}").run() == nil
}

// contains reports whether commit is tip or one of its ancestors.
func (r repository) contains(ctx context.Context, tip, commit string) (bool, error) {
	err := r.command(ctx, "merge-base", "--is-ancestor", commit, tip).run()
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// read returns one of git's small files, or "" if there is none.
func (r repository) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.GitDir, name))
	return strings.TrimSpace(string(data))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
