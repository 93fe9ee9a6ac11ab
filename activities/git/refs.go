package git

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const heads = "refs/heads/"

var objectID = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// refs looks up a repository's refs in git's own files, because a process
// would cost more than all the rest of a warm launch.
type refs struct {
	repository
	packed func() string // lines of "VALUE NAME"
}

func (r repository) refs(ctx context.Context) (refs, error) {
	if !exists(filepath.Join(r.GitDir, "reftable")) {
		return refs{r, sync.OnceValue(func() string { return r.read("packed-refs") + "\n" })}, nil
	}
	// A reftable is for git to read.
	all, err := r.git(ctx, "for-each-ref", "--include-root-refs",
		"--format=%(if)%(symref)%(then)ref: %(symref)%(else)%(objectname)%(end) %(refname)")
	return refs{r, func() string { return all + "\n" }}, err
}

// value is an object id, "ref: " and a name, or "" if there is no such ref.
func (r refs) value(name string) string {
	if loose := r.read(name); loose != "" && loose != "ref: refs/heads/.invalid" { // a reftable's placeholder
		return loose
	}
	before, _, found := strings.Cut(r.packed(), " "+name+"\n")
	if !found {
		return ""
	}
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// commit returns what a ref leads to, or "".
func (r refs) commit(name string) string {
	for range 5 { // as deep as git follows
		value := r.value(name)
		if objectID.MatchString(value) {
			return value
		}
		var symbolic bool
		if name, symbolic = strings.CutPrefix(value, "ref: "); !symbolic {
			break
		}
	}
	return ""
}

// branch returns the tip of a local branch, or else of origin's.
func (r refs) branch(name string) string {
	if commit := r.commit(heads + name); commit != "" {
		return commit
	}
	return r.commit("refs/remotes/origin/" + name)
}

// base is where missions start. Commit is "" in a repository without commits,
// and Branch if no branch is known to lead there.
type base struct{ Branch, Commit string }

func (r refs) base(ctx context.Context, src Source) (base, error) {
	name := src.Ref
	if name == "" && src.Dir == "" && src.Remote != nil {
		name = src.Remote.Ref
		if name == "" || name == "main" && r.branch(name) == "" { // a map says main unless told otherwise
			return base{Commit: r.commit(remoteHead)}, nil
		}
	}
	if name == "" {
		return r.defaultBranch(ctx)
	}
	if commit := r.branch(name); commit != "" {
		return base{name, commit}, nil
	}
	commit, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if saidNo(err) {
		err = fmt.Errorf("the repository has no branch, tag or commit called %q", name)
	}
	return base{Commit: commit}, err
}

func (r refs) defaultBranch(ctx context.Context) (base, error) {
	names := []string{"main", "master", "trunk"}
	if name, ok := strings.CutPrefix(r.value("refs/remotes/origin/HEAD"), "ref: refs/remotes/origin/"); ok {
		names = slices.Insert(names, 0, name)
	}
	if name, ok := strings.CutPrefix(r.value("HEAD"), "ref: "+heads); ok && !ours(name) {
		names = append(names, name)
	}
	for _, name := range names {
		if commit := r.branch(name); commit != "" {
			return base{name, commit}, nil
		}
	}
	if r.Top == "" {
		return base{}, nil
	}
	// HEAD is detached, unborn or on a mission's branch.
	out, err := r.git(ctx, "for-each-ref", "--format=%(refname:strip=2)", heads)
	if names = slices.DeleteFunc(entries(out, '\n'), ours); len(names) == 1 {
		return base{names[0], r.branch(names[0])}, err
	}
	return base{Commit: r.commit("HEAD")}, err
}

func ours(branch string) bool {
	return strings.HasPrefix(branch, "bdx/") || strings.HasPrefix(branch, "bdx-")
}

// branchFor names the branch of a topic. Git cannot have bdx/x beside a branch
// called bdx, so it is then bdx-x.
func (r refs) branchFor(topic string) string {
	flat := "bdx-" + refSafe(topic)
	if r.commit(heads+"bdx") != "" || r.commit(heads+flat) != "" {
		return flat
	}
	return "bdx/" + refSafe(topic)
}
