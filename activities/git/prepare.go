package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// prepare makes the clone, or catches up a spare, to match the plan.
func (w workspace) prepare(ctx context.Context, p plan) error {
	if !w.cs.present(w.record) || w.Repo != p.repo {
		if err := w.cs.remove(ctx, w.record); err != nil {
			return err
		}
	}
	stale := w.Copied
	*w.record = record{
		ID: w.ID, Project: w.Project, Branch: w.Branch, Tip: w.Tip, Modules: w.Modules,
		Repo: p.repo, Base: p.base, Start: p.start, Recipe: p.recipe.digest,
	}
	if err := w.create(); err != nil {
		return err
	}
	err := w.files(func(root *os.Root) (err error) {
		for _, name := range stale {
			err = errors.Join(err, root.RemoveAll(name))
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := w.checkOut(ctx, p.repo, p.base, p.start); err != nil {
		return err
	}
	if p.repo.Prefix != "" && p.start != "" && !w.holds(p.repo.Prefix) {
		return fmt.Errorf("%w, or commit it to the repository at %s", ErrNoRepository, p.repo.Top)
	}
	if err := w.setUp(ctx, p.recipe); err != nil {
		return err
	}
	w.Ready = true
	return w.cs.save(w.record)
}

// create saves the record, and then makes the clone's folder.
func (w workspace) create() error {
	for _, folder := range []string{recordsDir, missionsDir, clonesDir} {
		if err := os.MkdirAll(w.cs.path(folder), 0o700); err != nil {
			return err
		}
	}
	if err := w.cs.save(w.record); err != nil {
		return err
	}
	return os.MkdirAll(w.cs.path(clonesDir, w.ID), 0o700)
}

// checkOut fills the workspace with a commit and its submodules.
func (w workspace) checkOut(ctx context.Context, from repository, b base, commit string) error {
	if err := w.borrow(ctx, from, b, commit); err != nil || commit == "" {
		return err
	}
	if _, err := w.git(ctx, "read-tree", "--reset", "-u", commit); err != nil {
		return err
	}
	return w.checkOutModules(ctx, from)
}

// borrow writes the .git folder that git clone --shared would, with HEAD at
// commit. That command would have to read the user's configuration from the
// sandbox, and copies a shallow repository instead of sharing it.
func (w workspace) borrow(ctx context.Context, from repository, b base, commit string) error {
	if commit != "" {
		if err := from.pin(ctx, w.pinName(), b.Commit, commit); err != nil {
			return err
		}
	}
	objects, err := from.objectFolders(ctx)
	if err != nil {
		return err
	}
	w.Objects = append(w.Objects, objects...)
	packed, err := from.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	if err != nil {
		return err
	}
	if packed != "" {
		packed += "\n"
	}
	if b.Branch != "" && b.Branch != w.Branch {
		packed += b.Commit + " " + heads + b.Branch + "\n"
	}
	head := commit
	if commit == "" {
		head = "ref: " + heads + "main"
	}
	files := map[string]string{
		"HEAD": head + "\n", "config": from.cloneConfig(ctx), "packed-refs": packed, "objects/info/alternates": objects[0] + "\n",
	}
	if shallow := from.read("shallow"); shallow != "" {
		files["shallow"] = shallow + "\n"
	}
	return w.files(func(root *os.Root) error {
		err := root.MkdirAll(".git/"+heads, 0o755)
		for name, content := range files {
			err = errors.Join(err, writeFile(root, ".git/"+name, content))
		}
		return err
	})
}

func (w workspace) pinName() string {
	if w.sub == "" {
		return w.ID
	}
	return w.ID + "-" + refSafe(w.sub)
}

// cloneConfig passes on the user's name and what git knows of the file
// system, and nothing that could hold a credential.
func (r repository) cloneConfig(ctx context.Context) string {
	var config strings.Builder
	fmt.Fprintf(&config, "[user]\nname = %s\nemail = %s\n[gc]\nauto = 0\n[maintenance]\nauto = false\n", botName, botEmail)
	if r.Format != "sha1" {
		fmt.Fprintf(&config, "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = %s\n", r.Format)
	}
	out, _ := r.git(ctx, "config", "--null", "--get-regexp", `^(user\.(name|email)|core\.(ignorecase|precomposeunicode))$`) // fails if none is set
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, setting := range entries(out, 0) {
		key, value, _ := strings.Cut(setting, "\n")
		if section, name, _ := strings.Cut(key, "."); value != "" {
			fmt.Fprintf(&config, "[%s]\n%s = \"%s\"\n", section, name, escape.Replace(value))
		}
	}
	return config.String()
}
