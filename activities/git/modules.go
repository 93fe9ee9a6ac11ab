package git

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// checkOutModules borrows each submodule from the user's checkout of it, or
// from the repository if a mission's work on it arrived there. The rest are
// fetched, without credentials; one that cannot be stays empty.
func (w workspace) checkOutModules(ctx context.Context, parent repository) error {
	if !w.holds(".gitmodules") {
		return nil
	}
	links, err := w.gitlinks(ctx)
	if err != nil {
		return err
	}
	if w.Modules == nil {
		w.Modules = map[string]module{}
	}
	for name, commit := range links {
		sub, home := w.nested(name), parent.module(ctx, name)
		w.Modules[sub.sub] = module{home, commit}
		if home.has(ctx, commit) {
			if err := sub.checkOut(ctx, home, base{}, commit); err != nil {
				return err
			}
			_, err = w.git(ctx, "submodule", "--quiet", "init", "--", name)
		} else {
			err = w.fetchModule(ctx, parent, name)
		}
		if err != nil {
			w.note("The submodule %s could not be set up: %s", sub.sub, w.cs.cfg.Scrubber.Redact(err.Error()))
		}
	}
	return ctx.Err()
}

// module returns the user's repository of a submodule, or else its parent's.
func (r repository) module(ctx context.Context, name string) repository {
	if dir := filepath.Join(r.Top, name); r.Top != "" && exists(filepath.Join(dir, ".git")) {
		if own, err := locate(ctx, dir); err == nil {
			return own
		}
	}
	return repository{GitDir: r.GitDir, Format: r.Format}
}

func (w workspace) fetchModule(ctx context.Context, parent repository, name string) error {
	c := w.command(ctx, "submodule", "--quiet", "update", "--init", "--recursive", "--force", "--", name)
	// A submodule's address may be relative to its parent's.
	origin, _ := parent.git(ctx, "config", "remote.origin.url")
	if address, err := url.Parse(origin); err == nil && address.Scheme == "https" {
		address.User, address.RawQuery = nil, ""
		c.Args = slices.Insert(c.Args, 1, "-c", "remote.origin.url="+address.String())
	}
	return c.run()
}

// gitlinks returns the commit of each submodule in the index, by path.
func (w workspace) gitlinks(ctx context.Context) (map[string]string, error) {
	out, err := w.git(ctx, "ls-files", "--stage", "-z")
	links := map[string]string{}
	for _, entry := range entries(out, 0) {
		if rest, ok := strings.CutPrefix(entry, "160000 "); ok {
			commit, _, _ := strings.Cut(rest, " ")
			if _, name, _ := strings.Cut(rest, "\t"); objectID.MatchString(commit) && filepath.IsLocal(name) {
				links[name] = commit
			}
		}
	}
	return links, err
}
