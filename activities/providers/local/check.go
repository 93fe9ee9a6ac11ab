package local

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"bdx/config"
)

// versionLimit bounds the wait for an agent to print its version.
const versionLimit = 30 * time.Second

// IDs lists the local providers, in order of preference.
var IDs = []string{Claude, Codex, ACP}

// Enabled lists the local providers that are configured or, if no provider is,
// those whose programs are installed.
func Enabled(cfg *config.Config) []string {
	if len(cfg.Dispatch.Provider) > 0 {
		return slices.DeleteFunc(slices.Clone(cfg.Dispatch.Provider), func(id string) bool { return !slices.Contains(IDs, id) })
	}
	found := map[string]bool{Claude: installed(cfg.Claude.Bin), Codex: installed(cfg.Codex.Bin), ACP: defaultACP(cfg) != ""}
	return slices.DeleteFunc(slices.Clone(IDs), func(id string) bool { return !found[id] })
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// defaultCommand returns the command of a project with no settings of its own.
func (h *Host) defaultCommand(id string) (command, error) {
	c, err := agents[id].command(h, config.Project{}, "", "")
	if err == nil && !installed(c.program) {
		err = fmt.Errorf("the program %s is not installed", c.program)
	}
	return c, err
}

// Finding is the state of one agent. Fix says what to do unless it is OK.
type Finding struct {
	Name, Detail, Fix string
	OK                bool
}

// Check runs each enabled agent for its version, and looks for its credential.
// It does not try the credential, which would cost a request to the model.
func Check(ctx context.Context, cfg *config.Config) (findings []Finding) {
	h := &Host{cfg: cfg, defaultACP: defaultACP(cfg)}
	for _, id := range Enabled(cfg) {
		f := Finding{Name: id}
		c, err := h.defaultCommand(id)
		if err == nil {
			f.Detail, err = version(ctx, c.program)
		}
		switch {
		case err != nil:
			f.Detail, f.Fix = cfg.Scrubber.Redact(err.Error()), agents[id].install
		case c.signIn == "":
			f.Detail, f.Fix = f.Detail+", not signed in", agents[id].signIn
		default:
			f.Detail, f.OK = f.Detail+", signed in by "+c.signIn, true
		}
		findings = append(findings, f)
	}
	return findings
}

// version keeps the program away from the user's own settings and sign-in.
func version(ctx context.Context, program string) (string, error) {
	home, err := os.MkdirTemp("", "bdx-check-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(home)
	ctx, cancel := context.WithTimeout(ctx, versionLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.Dir, cmd.Env, cmd.WaitDelay = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s --version: %w", program, err)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	return config.StripControls(first), nil
}
