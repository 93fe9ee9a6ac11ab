package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// copies lists the copied files, from the top of the workspace.
func (w workspace) copies() []string {
	if w.sub == "" {
		return w.Copied
	}
	var inside []string
	for _, name := range w.Copied {
		if rest, ok := strings.CutPrefix(name, w.sub+"/"); ok {
			inside = append(inside, rest)
		}
	}
	return inside
}

// unstageCopies takes the copied files out of the index, or the one that env names.
func (w workspace) unstageCopies(ctx context.Context, env ...string) error {
	if len(w.copies()) == 0 {
		return nil
	}
	c := w.command(ctx, append([]string{"rm", "--quiet", "--cached", "--force", "-r", "--ignore-unmatch", "--"}, w.copies()...)...)
	c.Env = append(c.Env, env...)
	return c.run()
}

// withoutCopies returns commit, unless the agent committed a copied file on
// the way to it. It then returns one commit with all the other changes, and
// the same one each time. This guards against accidents: an agent that can
// read a file can always commit it under another name.
func (w workspace) withoutCopies(ctx context.Context, commit, onto string) (string, error) {
	if len(w.copies()) == 0 {
		return commit, nil
	}
	start := cmp.Or(w.Modules[w.sub].Commit, w.Start)
	span := commit
	if start != "" {
		span = start + ".." + commit
	}
	tainted, err := w.git(ctx, append([]string{"rev-list", "--full-history", "-1", span, "--"}, w.copies()...)...)
	if err != nil || tainted == "" {
		return commit, err
	}
	date, err := w.git(ctx, "log", "-1", "--format=%cI", commit, "--")
	if err != nil {
		return "", err
	}
	env := []string{"GIT_INDEX_FILE=" + w.cs.path(clonesDir, w.ID, ".git", "bdx-index"), "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
	git := func(args ...string) (string, error) {
		c := w.command(ctx, args...)
		c.Env = slices.Concat(c.Env, env)
		return c.output()
	}
	if _, err := git("read-tree", commit); err != nil {
		return "", err
	}
	if err := w.unstageCopies(ctx, env...); err != nil {
		return "", err
	}
	tree, err := git("write-tree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "-m", "Save the agent's work, without the files that were copied in", tree}
	if parent := cmp.Or(onto, start); parent != "" {
		args = append(args, "-p", parent)
	}
	w.note("The agent committed a file from the copy list, so its commits were squashed without it.")
	return git(args...)
}
