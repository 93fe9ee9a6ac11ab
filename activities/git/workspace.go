package git

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"syscall"
)

// workspace runs commands in a clone, or in a repository nested in it.
type workspace struct {
	*record
	cs *Checkouts
	// sub is "" for the clone itself, the path in it of a nested repository, or
	// the absolute path of one of its worktrees that lies elsewhere.
	sub string
	// hurry is set for background work, which has a low priority until it is closed.
	hurry <-chan struct{}
}

func (cs *Checkouts) workspace(rec *record) workspace { return workspace{record: rec, cs: cs} }

func (w workspace) nested(name string) workspace {
	w.sub = path.Join(w.sub, name)
	return w
}

// outside reports whether the workspace is at a path that the agent chose,
// where bdx changes nothing other than from the sandbox.
func (w workspace) outside() bool { return filepath.IsAbs(w.sub) }

func (w workspace) dir() string {
	if w.outside() {
		return w.sub
	}
	return w.cs.path(clonesDir, w.ID, w.sub)
}

// confine makes c start in the sandbox.
func (w workspace) confine(c command) command {
	c.start = func(cmd *exec.Cmd) error {
		if err := w.cs.start(cmd, w.cs.clone(w.record)); err != nil || !w.atLeisure() {
			return err
		}
		_ = syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, lowPriority) // it may have ended
		return nil
	}
	return c
}

const lowPriority = 10

// atLeisure reports whether the clone is a spare that no launch waits for.
func (w workspace) atLeisure() bool {
	select {
	case <-w.hurry:
		return false
	default:
		return w.hurry != nil
	}
}

// command is git, deaf to the settings by which an agent could make it miss a
// change or refuse a commit.
func (w workspace) command(ctx context.Context, args ...string) command {
	c := gitCommand(ctx, []string{
		"-c", "commit.gpgSign=false", "-c", "core.untrackedCache=false", "-c", "core.safecrlf=false",
		"-c", "core.excludesFile=/dev/null", "-c", "core.attributesFile=/dev/null",
	}, args)
	c.Dir = w.dir()
	c.Env = []string{
		"GIT_DIR=" + filepath.Join(c.Dir, ".git"), "GIT_WORK_TREE=" + c.Dir,
		"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "GIT_NO_REPLACE_OBJECTS=1",
		"GIT_AUTHOR_NAME=" + botName, "GIT_AUTHOR_EMAIL=" + botEmail, "GIT_COMMITTER_NAME=" + botName, "GIT_COMMITTER_EMAIL=" + botEmail,
	}
	return w.confine(c)
}

// The author of bdx's own commits, and of an agent's if the user has no name.
const botName, botEmail = "bdx", "bdx@localhost"

func (w workspace) git(ctx context.Context, args ...string) (string, error) {
	return w.command(ctx, args...).output()
}

// files gives use the workspace's files, and none that a link leads out to.
func (w workspace) files(use func(*os.Root) error) error {
	top := w.cs.path(clonesDir, w.ID)
	if w.outside() {
		top = w.sub + "/."
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	if w.sub == "" || w.outside() {
		return use(root)
	}
	sub, err := root.OpenRoot(w.sub + "/.") // opening a pipe in its place would block
	if err != nil {
		return err
	}
	defer sub.Close()
	return use(sub)
}

func (w workspace) holds(name string) bool {
	return w.files(func(root *os.Root) error {
		_, err := root.Lstat(name)
		return err
	}) == nil
}

func (w workspace) holdsAnything() (found bool) {
	_ = w.files(func(root *os.Root) error { // what is no folder holds nothing
		children, err := fs.ReadDir(root.FS(), ".")
		found = len(children) > 0
		return err
	})
	return found
}

// writeFile makes a new file, so that it writes through no link or pipe that
// was left in its place.
func writeFile(root *os.Root, name, content string) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	return root.WriteFile(name, []byte(content), 0o644)
}
