package terminal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bdx/activities/process"
	"bdx/config"
)

const (
	// A shell is taken to be at its prompt once its output has paused for
	// promptPause, or after promptPatience.
	promptPause    = 150 * time.Millisecond
	promptPatience = 3 * time.Second
	// typedFile, in a keeper's folder, is the claim on typing the prefill.
	typedFile = "typed"
)

// posixShells are those that read a prefill's quoting.
var posixShells = []string{"sh", "bash", "dash", "zsh", "ksh"}

// shell returns the user's shell, if that will do.
func shell(posix bool) string {
	own := os.Getenv("SHELL")
	if own == "" || posix && !slices.Contains(posixShells, filepath.Base(own)) {
		return "/bin/sh"
	}
	return own
}

// environment is this process's own, without bdx's settings or any variable
// that holds one of its secrets.
func environment(scrubber *config.Scrubber) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "BDX_") || scrubber.Finds(entry)
	})
	return append(env, "TERM=xterm-256color", "COLORTERM=truecolor")
}

// typeOnce types line into a shell, unless an earlier call has claimed that.
// Waiting for the prompt is only for looks: a line that comes too early is held
// by the terminal, and is as safe.
func typeOnce(ctx context.Context, p *process.Process, folder, line string) error {
	if err := awaitPrompt(ctx, p); err != nil {
		return err
	}
	claim, err := os.OpenFile(filepath.Join(folder, typedFile), os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer claim.Close()
	_, _ = p.Write([]byte(line)) // it fails only if the shell has ended, which its exit tells
	return nil
}

func awaitPrompt(ctx context.Context, p *process.Process) error {
	waiting, stop := context.WithTimeout(ctx, promptPatience)
	defer stop()
	paused := time.AfterFunc(promptPatience, stop)
	defer paused.Stop()
	output := p.Output(waiting, process.Stdout, 0)
	for buf := make([]byte, 4096); waiting.Err() == nil; paused.Reset(promptPause) {
		if _, err := output.Read(buf); err != nil {
			break
		}
	}
	return ctx.Err()
}
