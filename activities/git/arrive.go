package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// maxBundle bounds the work that leaves a clone at once, in bytes.
const maxBundle = 2 << 30

// handOver brings a tip to the repository: to the mission's branch if it is
// the main one and that branch can take it, and otherwise to a side branch.
func (w workspace) handOver(ctx context.Context, t tip, main bool) error {
	home, branch, expected := w.Repo, w.Branch, []string{w.Tip}
	if w.sub != "" {
		if m, ok := w.Modules[w.sub]; ok {
			home = m.Repo
		}
		name := w.sub
		if w.outside() {
			name = filepath.Base(name)
		}
		branch, expected = branch+"+"+refSafe(name), w.known()
	}
	onto := ""
	if w.sub == "" && len(w.Saved) > 0 {
		onto = w.Tip
	}
	commit, err := w.withoutCopies(ctx, t.commit, onto)
	if err != nil {
		return err
	}
	if err := w.send(ctx, home, commit); err != nil {
		return err
	}
	placed, why, err := home.place(ctx, commit, branch, expected, main)
	switch {
	case err != nil:
		return err
	case w.sub != "":
		w.note("%s in %.200q is on the branch %s of %s.", t.what, w.sub, placed, home.GitDir)
	case !main:
		w.note("%s is on the branch %s.", t.what, placed)
	default:
		if why != "" {
			w.note("The work is on the branch %s, because %s.", placed, why)
		}
		w.Branch, w.Tip = placed, commit
	}
	w.Saved = append(w.Saved, t.commit)
	return w.cs.save(w.record)
}

// send moves a commit's objects to a repository, as a bundle.
func (w workspace) send(ctx context.Context, to repository, commit string) error {
	if !objectID.MatchString(commit) {
		return errors.New("the clone's commits are damaged")
	}
	// The repository's own commits are not sent, and a bundle cannot be empty.
	if to.complete(ctx, commit) == nil {
		return nil
	}
	const outgoing = "refs/bdx/outgoing"
	if _, err := w.git(ctx, "update-ref", outgoing, commit); err != nil {
		return err
	}
	shared := []string{w.Base.Commit, w.Start, w.Modules[w.sub].Commit}
	shared = slices.DeleteFunc(shared, func(c string) bool { return c == "" || w.sub != "" && !to.has(ctx, c) })
	bundle := w.command(ctx, slices.Concat([]string{"bundle", "create", "--quiet", "-", "--ignore-missing", outgoing, "--not"}, shared)...)
	out, in := io.Pipe()
	bundle.Stdout = in
	sent := make(chan error, 1)
	go func() {
		sent <- bundle.run()
		_ = in.Close()
	}()
	err := to.unbundle(ctx, out)
	_ = out.Close()
	if err := errors.Join(err, <-sent); err != nil {
		return err
	}
	return to.complete(ctx, commit)
}

// unbundle stores a bundle's objects if they are all sound. It ignores the
// refs that the bundle offers. git fetch would be shorter, but before 2.46 it
// does not check a bundle's objects.
func (r repository) unbundle(ctx context.Context, bundle io.Reader) error {
	pack := bufio.NewReader(io.LimitReader(bundle, maxBundle+1<<20))
	for {
		line, err := pack.ReadSlice('\n')
		if err != nil {
			return fmt.Errorf("read the bundle: %w", err)
		}
		if len(line) == 1 { // the header's end
			break
		}
	}
	c := r.command(ctx, "index-pack", "--stdin", "--fix-thin", "--strict", fmt.Sprint("--max-input-size=", maxBundle))
	c.Stdin = pack
	return c.run()
}

// complete fails unless the repository has the commit and all that it needs.
func (r repository) complete(ctx context.Context, commit string) error {
	kind, err := r.git(ctx, "cat-file", "-t", commit)
	if err != nil {
		return err
	} else if kind != "commit" {
		return fmt.Errorf("%s is no commit", commit)
	}
	return r.command(ctx, "rev-list", "--objects", "--quiet", commit, "--not", "--all", "--").run()
}

// place makes sure that a branch leads to commit, and returns it. It only
// ever creates a branch, or advances the wanted one from where bdx expects it;
// why says what kept it from that.
func (r repository) place(ctx context.Context, commit, wanted string, expected []string, main bool) (branch, why string, err error) {
	refs, err := r.refs(ctx)
	if err != nil {
		return "", "", err
	}
	if name, ok := strings.CutPrefix(wanted, "bdx/"); ok && refs.commit(heads+"bdx") != "" {
		wanted = "bdx-" + name
	}
	if main {
		if why, err = r.advance(ctx, wanted, refs.commit(heads+wanted), commit, expected); why == "" {
			return wanted, "", err
		}
	}
	stem := sideNumber.ReplaceAllString(wanted, "")
	for n := 2; ; n++ {
		branch = fmt.Sprint(stem, "+", n) // no issue's id has a +
		switch refs.commit(heads + branch) {
		case commit:
			return branch, why, nil
		case "":
			return branch, why, r.moveBranch(ctx, branch, "", commit)
		}
	}
}

var sideNumber = regexp.MustCompile(`\+[0-9]+$`)

// advance moves a branch from tip to commit, or says why it must not.
func (r repository) advance(ctx context.Context, branch, tip, commit string, expected []string) (whyNot string, err error) {
	if tip == commit {
		return "", nil
	}
	if tip != "" && !slices.Contains(expected, tip) {
		return branch + " was moved while the agent worked", nil
	}
	if busy, err := r.inUse(ctx, branch); err != nil {
		return "", err
	} else if busy {
		return branch + " is checked out", nil
	}
	if tip != "" {
		if ahead, err := r.contains(ctx, commit, tip); err != nil {
			return "", err
		} else if !ahead {
			return "the agent rewrote the history of " + branch, nil
		}
	}
	if err := r.moveBranch(ctx, branch, tip, commit); err != nil { // such as for a lock, or a branch in the way
		return "git would not move " + branch, nil
	}
	return "", nil
}

// moveBranch fails unless the branch is still at from; "" is nowhere.
func (r repository) moveBranch(ctx context.Context, branch, from, to string) error {
	return r.command(ctx, "update-ref", "--no-deref", "-m", "bdx: an agent's work", heads+branch, to, from).run()
}

// inUse reports whether any worktree is on the branch, or rebases or bisects it.
func (r repository) inUse(ctx context.Context, branch string) (bool, error) {
	worktrees := []string{"."}
	linked, _ := os.ReadDir(filepath.Join(r.GitDir, "worktrees"))
	for _, entry := range linked {
		worktrees = append(worktrees, filepath.Join("worktrees", entry.Name()))
	}
	for _, worktree := range worktrees {
		for _, file := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
			if strings.TrimPrefix(r.read(filepath.Join(worktree, file)), heads) == branch {
				return true, nil
			}
		}
	}
	list, err := r.git(ctx, "worktree", "list", "--porcelain")
	return slices.Contains(entries(list, '\n'), "branch "+heads+branch), err
}
