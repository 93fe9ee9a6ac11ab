package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bdx/config"
)

// recipe is what a project's settings add to a checkout.
type recipe struct {
	setup  string
	copies []string // paths from the top of the user's checkout
	digest string   // changes with the command, and with any file to copy
}

func newRecipe(settings config.Project, repo repository) (recipe, error) {
	r := recipe{setup: settings.Setup}
	digest := sha256.New()
	fmt.Fprintln(digest, r.setup)
	if repo.Top == "" {
		settings.Copy = nil
	}
	checkout := os.DirFS(repo.Top)
	for _, pattern := range settings.Copy {
		if !filepath.IsLocal(pattern) {
			return r, fmt.Errorf("copy: %q must be a path inside the project's folder", pattern)
		}
		matches, err := fs.Glob(checkout, path.Join(special.ReplaceAllString(repo.Prefix, `\$0`), pattern))
		if err != nil {
			return r, fmt.Errorf("copy: %q: %w", pattern, err)
		}
		r.copies = append(r.copies, slices.DeleteFunc(matches, private)...)
	}
	for _, name := range r.copies {
		err := fs.WalkDir(checkout, name, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := entry.Info()
			if err == nil {
				fmt.Fprintln(digest, name, info.Size(), info.ModTime().UnixNano())
			}
			return err
		})
		if err != nil {
			return r, fmt.Errorf("copy: %w", err)
		}
	}
	r.digest = fmt.Sprintf("%x", digest.Sum(nil))
	return r, nil
}

// private reports whether a path is git's or the ledger's, which no pattern copies.
func private(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return part == ".git" || part == ".beads" })
}

// special matches what has a meaning in a glob or in a line of gitignore.
var special = regexp.MustCompile(`[\\*?\[ ]`)

// setUp copies files in and runs the setup command. Neither counts as work:
// what they add is ignored, and what the command changes is put back.
func (w workspace) setUp(ctx context.Context, r recipe) error {
	err := w.files(func(root *os.Root) error {
		for _, name := range r.copies {
			info, err := os.Stat(filepath.Join(w.Repo.Top, name))
			if err == nil {
				err = w.copyIn(root, name, info, false)
			}
			if err != nil {
				return fmt.Errorf("copy: %w", err)
			}
		}
		return errors.Join(root.MkdirAll(path.Join(".", w.Repo.Prefix), 0o755), ignore(root, w.Copied))
	})
	if err != nil || r.setup == "" {
		return err
	}
	argv := []string{"/bin/sh", "-ec", r.setup}
	if w.atLeisure() {
		argv = append([]string{"nice", "-n", strconv.Itoa(lowPriority)}, argv...)
	}
	if failure, err := w.cs.Setup(ctx, w.cs.clone(w.record), argv, nil); err != nil {
		return fmt.Errorf("the setup command: %w", err)
	} else if failure != "" {
		return errors.New("the setup command " + w.cs.cfg.Scrubber.Redact(failure))
	}
	if _, err := w.git(ctx, "reset", "--quiet", "--hard"); err != nil {
		return err
	}
	made, err := w.git(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
	if err != nil {
		return err
	}
	return w.files(func(root *os.Root) error { return ignore(root, append(entries(made, 0), w.Copied...)) })
}

// copyIn copies what the clone lacks of a file or folder, and lists it in Copied.
func (w workspace) copyIn(root *os.Root, name string, info fs.FileInfo, listed bool) error {
	there, err := root.Lstat(name)
	if err == nil && (!there.IsDir() || !info.IsDir()) || private(name) {
		return nil
	}
	if err != nil && !listed {
		w.Copied, listed = append(w.Copied, name), true
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	source := filepath.Join(w.Repo.Top, name)
	switch {
	case info.Mode().IsRegular():
		return copyFile(root, name, source, info.Mode().Perm())
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return root.Symlink(target, name)
	case !info.IsDir():
		return nil
	}
	children, err := os.ReadDir(source)
	for _, child := range children {
		if info, err = child.Info(); err == nil {
			err = w.copyIn(root, path.Join(name, child.Name()), info, listed)
		}
		if err != nil {
			break
		}
	}
	return err
}

func copyFile(root *os.Root, name, source string, mode fs.FileMode) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// ignore makes the given paths the clone's own list of what git ignores.
func ignore(root *os.Root, paths []string) error {
	var list strings.Builder
	for _, name := range paths {
		if !strings.Contains(name, "\n") {
			list.WriteString("/" + special.ReplaceAllString(name, `\$0`) + "\n")
		}
	}
	return writeFile(root, ".git/info/exclude", list.String())
}
