package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"time"

	"golang.org/x/mod/semver"
	"golang.org/x/sys/unix"

	"bdx/activities/git"
	"bdx/activities/process/sandbox"
	"bdx/activities/providers/local"
	"bdx/models"
)

const versionLimit = 30 * time.Second

func (in Installation) settings(databaseErr error) []Check {
	settings := Check{Name: "configuration", Status: OK, Detail: "valid"}
	if err := models.ParseMaps(in.Config.TackleRepositories.JSON()).Err; err != nil {
		settings = Check{settings.Name, Failed, "tackle_repositories: " + err.Error(), "correct it; until then every project is unmapped"}
	}
	dir := in.Config.DataDir
	data := Check{Name: "data folder", Status: OK, Detail: dir}
	switch err := unix.Access(dir+"/.", unix.W_OK); {
	case errors.Is(err, fs.ErrNotExist):
		data.Detail += " (bdx serve will make it)"
	case err != nil:
		data = Check{data.Name, Failed, fmt.Sprintf("%s: %v", dir, err), "set BDX_DATA_DIR to a folder that you own"}
	case databaseErr != nil:
		data = Check{data.Name, Failed, databaseErr.Error(), "restore the database from a backup, or set BDX_DATA_DIR to a new folder"}
	}
	return []Check{settings, data}
}

// needed makes a fault a failure if local agents are enabled, and otherwise a warning.
func (in Installation) needed() Status {
	if len(local.Enabled(in.Config)) > 0 {
		return Failed
	}
	return Warning
}

func (in Installation) git(ctx context.Context) Check {
	found, err := version(ctx, "git")
	if err == nil && semver.Compare("v"+found, "v"+git.MinVersion) < 0 {
		err = fmt.Errorf("%s is too old", found)
	}
	if err != nil {
		return Check{"git", in.needed(), err.Error(), "install git " + git.MinVersion + " or later, which local agents need"}
	}
	return Check{Name: "git", Status: OK, Detail: found}
}

func (in Installation) bd(ctx context.Context, projects []models.Project) Check {
	found, err := version(ctx, in.Config.BdBin)
	if err == nil {
		return Check{Name: "bd", Status: OK, Detail: found}
	}
	status := in.needed()
	if slices.ContainsFunc(projects, models.Project.HasWorkspace) {
		status = Failed
	}
	return Check{"bd", status, err.Error(), "install Beads and put bd on PATH, or set BDX_BD_BIN; ledgers cannot be written without it"}
}

var versionNumber = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)

func version(ctx context.Context, program string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, versionLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.Env, cmd.WaitDelay = []string{"PATH=" + os.Getenv("PATH"), "BD_DISABLE_METRICS=1", "DOLT_METRICS_DISABLED=1"}, time.Second
	out, err := cmd.Output()
	switch number := versionNumber.Find(out); {
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s is not installed", program)
	case err != nil:
		return "", fmt.Errorf("%s --version: %w", program, err)
	case number == nil:
		return "", fmt.Errorf("%s --version printed no version", program)
	default:
		return string(number), nil
	}
}

func (in Installation) sandbox() Check {
	const name, unsandboxed = "sandbox", ", or set BDX_OS_EXEC=1 and approve each run"
	if _, err := local.NewSandbox(in.Config); err != nil {
		return Check{name, in.needed(), err.Error(), "take that path out of agents.sandbox_read and agents.sandbox_write"}
	}
	status := in.needed()
	if in.Config.OSExec {
		status = Warning
	}
	if !in.Config.Agents.Sandbox {
		return Check{name, status, "agents.sandbox is off", "turn it on" + unsandboxed}
	}
	if err := sandbox.Probe(); err != nil {
		return Check{name, status, err.Error(), "use macOS, or a Linux kernel with Landlock enabled" + unsandboxed}
	}
	return Check{Name: name, Status: OK, Detail: "it held against a probe"}
}

func (in Installation) providers(ctx context.Context) (checks []Check) {
	for _, f := range local.Check(ctx, in.Config) {
		c := Check{"agent " + f.Name, Failed, f.Detail, f.Fix}
		if f.OK {
			c.Status = OK
		}
		checks = append(checks, c)
	}
	for _, id := range in.Config.Dispatch.Provider {
		if id == "none" || slices.Contains(local.IDs, id) {
			continue
		}
		c := Check{Name: "provider " + id, Status: OK, Detail: "configured; not contacted"}
		if err := in.OpenRemote(id); err != nil {
			c = Check{c.Name, Failed, err.Error(), "correct its settings, or take it out of BDX_DISPATCH_PROVIDER"}
		}
		checks = append(checks, c)
	}
	if len(checks) == 0 {
		return []Check{{"agents", Warning, "none is enabled, so dispatch is off", "install Claude Code or Codex, or set BDX_DISPATCH_PROVIDER"}}
	}
	return checks
}
