package doctor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/config"
	"bdx/e2e/bdtest"
	"bdx/models"
)

func installation(t *testing.T, projects ...models.Project) Installation {
	return Installation{
		Config: &config.Config{
			DataDir: t.TempDir(), BdBin: "/no/bd", Scrubber: config.NewScrubber(),
			Agents: config.Agents{Sandbox: true}, Dispatch: config.Dispatch{Provider: []string{"none"}},
		},
		Projects:   func(context.Context) ([]models.Project, error) { return projects, nil },
		OpenRemote: func(string) error { return errors.New("the key hunter2-hunter2 is bad") },
	}
}

// expect also checks what holds for every report.
func expect(t *testing.T, in Installation, want map[string]Status) string {
	t.Helper()
	report, got, failed := in.Examine(t.Context()), map[string]Status{}, false
	var printed strings.Builder
	report.Print(&printed)
	for _, c := range report.Checks {
		require.Equal(t, c.Status == OK, c.Fix == "", c.Name)
		require.Contains(t, printed.String(), c.Fix)
		got[c.Name], failed = c.Status, failed || c.Status == Failed
	}
	require.Equal(t, !failed, report.OK)
	require.Subset(t, got, want, printed.String())
	return printed.String()
}

func program(t *testing.T, name, prints string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\necho '"+prints+"'\n"), 0o700))
	return path
}

func TestWhatIsMissingFailsOnlyIfItIsNeeded(t *testing.T) {
	in := installation(t)
	expect(t, in, map[string]Status{"configuration": OK, "data folder": OK, "git": OK, "bd": Warning, "agents": Warning, "projects": Warning})

	t.Setenv("PATH", filepath.Dir(program(t, "git", "git version 2.9.5")))
	in.Config.Dispatch.Provider, in.Config.Agents.Sandbox = []string{"claude", "codex", "devin"}, false
	in.Config.Claude = config.Claude{Bin: program(t, "claude", "2.1.0"), APIKey: config.NewSecret("dummy-key")}
	in.Config.Codex.Bin, in.Config.DataDir = program(t, "codex", "0.1.0"), program(t, "a file", "")
	in.Config.Scrubber.Add("hunter2-hunter2")
	printed := expect(t, in, map[string]Status{
		"data folder": Failed, "git": Failed, "bd": Failed, "sandbox": Failed, "agent claude": OK, "agent codex": Failed, "provider devin": Failed,
	})
	require.NotContains(t, printed, "hunter2")
}

func TestLedgers(t *testing.T) {
	w, export := bdtest.New(t), t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(export, ".beads"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(export, ".beads", "issues.jsonl"), []byte(`{"id":"a-1"}`), 0o600))
	in := installation(t, models.Project{ID: "demo", Dir: w.Dir}, models.Project{ID: "export", Dir: export},
		models.Project{ID: "bare", Dir: t.TempDir()}, models.Project{ID: "gone", Dir: export + "/gone"})
	in.Config.BdBin, in.Config.Dispatch.Provider = w.Bin, []string{"claude"}
	in.Config.Dolt = config.Dolt{Host: "127.0.0.1", Port: w.Port, User: "root", DatabasePattern: "d_*"}
	expect(t, in, map[string]Status{
		"bd": OK, "Dolt server": OK, "Dolt for agents": OK, "database d_demo": OK, "ledger demo": OK, "repository demo": OK,
		"ledger export": Warning, "repository export": Warning, "ledger bare": Failed, "folder gone": Failed,
	})
	w.Stop()
	expect(t, in, map[string]Status{"Dolt server": Failed, "ledger demo": Failed})
}
