package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// CommandLimit bounds every command, the setup command included.
	CommandLimit = 30 * time.Minute
	maxOutput    = 64 << 20
	maxComplaint = 2000
)

// quiet keeps git from running anything of its own accord.
var quiet = []string{
	"-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=", // before 2.36, "false" would name a program
	"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "submodule.recurse=false",
}

// command is a process group that ends with its context.
type command struct {
	*exec.Cmd
	name  string
	start func(*exec.Cmd) error
	// strict makes a warning count as a failure.
	strict bool
}

func newCommand(ctx context.Context, name, program string, args ...string) command {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // which also leaves it no terminal to prompt on
	cmd.WaitDelay = time.Second
	c := command{Cmd: cmd, name: name, start: (*exec.Cmd).Start}
	cmd.Cancel = func() error { return c.signal(syscall.SIGKILL) }
	return c
}

func (c command) signal(s syscall.Signal) error { return syscall.Kill(-c.Process.Pid, s) }

func gitCommand(ctx context.Context, options, args []string) command {
	return newCommand(ctx, "git "+args[0], "git", slices.Concat(quiet, options, args)...)
}

// run waits for the command. Its error ends with the command's last words,
// from both streams if nothing else takes the standard output.
func (c command) run() error {
	said := &tail{}
	if c.Stderr = said; c.Stdout == nil {
		c.Stdout = said
	}
	if err := c.start(c.Cmd); err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	limit := time.AfterFunc(CommandLimit, func() { _ = c.signal(syscall.SIGKILL) })
	err := c.Wait()
	switch {
	case !limit.Stop():
		return fmt.Errorf("%s took more than %v", c.name, CommandLimit)
	case err == nil && c.strict && len(*said) > 0:
		err = errors.New("warning")
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	}
	return fmt.Errorf("%s: %w: %s", c.name, err, cmp.Or(strings.TrimSpace(string(*said)), "no message"))
}

// output returns what the command prints, without the final newline.
func (c command) output() (string, error) {
	out := &head{limit: maxOutput}
	c.Stdout = out
	if err := c.run(); err != nil {
		return "", err
	}
	if out.cut {
		return "", fmt.Errorf("%s printed more than %d MiB", c.name, maxOutput>>20)
	}
	return strings.TrimSuffix(string(out.data), "\n"), nil
}

// saidNo reports whether git answered a question with exit status 1.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// head keeps the start of what is written to it.
type head struct {
	limit int
	data  []byte
	cut   bool
}

func (h *head) Write(p []byte) (int, error) {
	room := min(len(p), h.limit-len(h.data))
	h.data, h.cut = append(h.data, p[:room]...), h.cut || room < len(p)
	return len(p), nil
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-maxComplaint):]
	return len(p), nil
}

// entries splits output whose entries end with sep.
func entries(out string, sep rune) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == sep })
}
