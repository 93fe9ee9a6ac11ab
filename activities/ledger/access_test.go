package ledger

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/activities/process/sandbox"
	"bdx/config"
	"bdx/e2e/bdtest"
	"bdx/models"
)

// agentShell runs scripts in the sandbox, in a clone of the workspace.
func agentShell(t *testing.T, w *bdtest.Workspace, cfg *config.Config, project models.Project) func(script string) (string, error) {
	if err := sandbox.Probe(); err != nil {
		t.Skip(err)
	}
	run := t.TempDir()
	clone, private := filepath.Join(run, "clone"), sandbox.Private{Home: run + "/home", Temp: run + "/tmp", Cache: run + "/cache"}
	require.NoError(t, private.Create())
	require.NoError(t, exec.Command("git", "clone", "-q", w.Dir, clone).Run())
	access, err := Grant(cfg, project, filepath.Join(run, "private beads"))
	require.NoError(t, err)
	box, err := sandbox.New(sandbox.Options{})
	require.NoError(t, err)
	policy, err := box.Policy(sandbox.Grant{
		Programs: []string{"bd"}, Read: access.Read, Write: append(append(private.Folders(), clone), access.Write...),
	})
	require.NoError(t, err)
	return func(script string) (string, error) {
		var out strings.Builder
		cmd := exec.Command("/bin/sh", "-ec", `PATH="$1:$PATH"; `+script, "sh", filepath.Dir(access.Bin))
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = clone, append(box.Env(private), access.Env...), &out, &out
		err := policy.Run(cmd)
		return out.String(), err
	}
}

func TestSandboxedBdWritesTheLedgerAndNothingElseOfIt(t *testing.T) {
	w := bdtest.New(t)
	hook := filepath.Join(w.Dir, ".beads", "hooks", "on_close")
	require.NoError(t, os.MkdirAll(filepath.Dir(hook), 0o700))
	require.NoError(t, os.WriteFile(hook, []byte("#!/bin/sh\ntouch \"$HOME/hooked\"\n"), 0o700))
	server := config.Dolt{Host: "127.0.0.1", Port: w.Port, User: "root", Password: config.NewSecret("only for bdx")}

	for name, c := range map[string]struct {
		dolt    config.Dolt
		project models.Project
	}{
		"linked folder":                      {project: models.Project{Dir: w.Dir}},
		"linked folder on the shared server": {server, models.Project{Dir: w.Dir}},
		"database with no folder":            {server, models.Project{DoltDatabase: w.Database}},
	} {
		t.Run(name, func(t *testing.T) {
			id := w.Run(t, "create", "--silent", "--title=Fix it")
			sh := agentShell(t, w, &config.Config{BdBin: w.Bin, Dolt: c.dolt}, c.project)
			out, err := sh(`id=` + id + `
				bd show $id; bd update $id --claim --actor=agent; bd comments add --author=agent -- $id Seen
				bd create --silent --title=Next; bd close $id --reason=Done --actor=agent
				test ! -e "$HOME/hooked"; test -z "$(git status --porcelain)"; env; cat "$BEADS_DIR/metadata.json"`)
			require.NoError(t, err, out)
			require.NotContains(t, out, "only for bdx")
			require.NotContains(t, out, "Warning")
			require.Contains(t, w.Run(t, "show", "--json", id), `"close_reason": "Done"`)
			require.Contains(t, w.Run(t, "comments", id), "Seen")

			for _, script := range []string{"cat '%/config.yaml'", "echo >>'%/config.yaml'", "echo >>'%/metadata.json'", "echo >'%/hooks/on_create'"} {
				out, _ = sh(strings.ReplaceAll(script, "%", filepath.Join(w.Dir, ".beads")))
				require.Contains(t, out, "Permission denied", script)
			}
		})
	}
}

func beadsFolder(t *testing.T, metadata string) models.Project {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, ".beads"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".beads", "metadata.json"), []byte(metadata), 0o600))
	return models.Project{Dir: dir}
}

func TestAgentsPasswordGoesOnlyToTheConfiguredServer(t *testing.T) {
	cfg := &config.Config{Dolt: config.Dolt{Host: "dolt.example", Port: 3307, User: "bdx", AgentUser: "agent", AgentPassword: config.NewSecret("theirs")}}
	for host, want := range map[string]bool{"dolt.example": true, "other.example": false} {
		dir := t.TempDir()
		access, err := Grant(cfg, beadsFolder(t, `{"dolt_mode":"server","dolt_database":"d","dolt_server_host":"`+host+`"}`), dir)
		require.NoError(t, err)
		require.Equal(t, want, strings.Contains(strings.Join(access.Env, " "), "BEADS_DOLT_PASSWORD=theirs"), host)
		require.Equal(t, want, strings.Contains(folder{beads: dir}.read("metadata.json"), `"dolt_server_user":"agent"`), host)
	}
}

func TestEmbeddedLedgerGrantsOnlyItsData(t *testing.T) {
	project, dir := beadsFolder(t, `{"dolt_mode":"embedded","dolt_database":"d","dolt_data_dir":"/elsewhere"}`), t.TempDir()
	data := filepath.Join(project.Dir, ".beads", "embeddeddolt")
	require.NoError(t, os.MkdirAll(filepath.Join(data, "d"), 0o700))
	for range 2 {
		access, err := Grant(&config.Config{}, project, dir)
		require.NoError(t, err)
		require.Equal(t, []string{dir, data}, access.Write)
		require.DirExists(t, filepath.Join(dir, "embeddeddolt", "d"))
		require.JSONEq(t, `{"dolt_mode":"embedded","dolt_database":"d"}`, folder{beads: dir}.read("metadata.json"))
	}

	require.NoError(t, os.RemoveAll(data))
	require.NoError(t, os.Symlink(t.TempDir(), data))
	_, err := Grant(&config.Config{}, project, dir)
	require.ErrorContains(t, err, "not a link")
}
