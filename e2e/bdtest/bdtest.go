// Package bdtest gives tests a real bd workspace, backed by an in-memory SQL
// server that stands in for Dolt.
package bdtest

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the stand-in speaks MySQL

	"bdx/e2e/testenv"
)

// Workspace is a scratch git repository named "demo", with one commit on
// main and a ledger whose issue ids start with "demo-".
type Workspace struct {
	Dir      string
	Port     int    // the stand-in's, on 127.0.0.1; user root, no password
	Database string // "d_demo"
	// Bin runs bd one call at a time, because the stand-in loses concurrent
	// writes. Use it wherever bd is wanted, BDX_BD_BIN included.
	Bin string

	home string
	stop func()
}

// New starts a stand-in and runs bd init on it. Both go when the test ends.
// It skips the test when bd is not installed.
func New(t testing.TB) *Workspace {
	t.Helper()
	bd, flock := testenv.Program(t, "bd"), testenv.Program(t, "flock")
	root := t.TempDir()
	w := &Workspace{
		Dir:      filepath.Join(root, "demo"),
		Database: "d_demo",
		Bin:      filepath.Join(root, "bin", "bd"),
		home:     filepath.Join(root, "home"),
	}
	for _, dir := range []string{w.Dir, w.home, filepath.Dir(w.Bin)} {
		check(t, os.Mkdir(dir, 0o700))
	}
	// The script locks itself, so a sandbox need only let it be read.
	script := fmt.Sprintf("#!/bin/sh\nexport %s\nexec '%s' '%s' '%s' \"$@\"\n", strings.Join(quiet, " "), flock, w.Bin, bd)
	check(t, os.WriteFile(w.Bin, []byte(script), 0o700)) //nolint:gosec // it must be executable

	w.Port, w.stop = startStandIn(t)
	w.SQL(t,
		"CREATE TABLE dolt_ignore (pattern varchar(255) PRIMARY KEY, ignored boolean)",
		"CREATE TABLE dolt_status (table_name varchar(255), staged boolean, status varchar(255))",
		"CREATE TABLE dolt_remotes (name varchar(255), url varchar(255))")
	w.run(t, "git", "init", "-q", "-b", "main")
	w.run(t, "git", "config", "user.name", "test")
	w.run(t, "git", "config", "user.email", "test@example.com")
	w.run(t, "git", "commit", "-q", "--allow-empty", "-m", "Start")
	w.Run(t, "init", "-q", "-p", "demo", "--server", "--server-host", "127.0.0.1", "--server-port", strconv.Itoa(w.Port),
		"--database", w.Database, "--skip-hooks", "--skip-agents")
	return w
}

// quiet keeps bd from starting a server of its own and from reporting usage.
var quiet = []string{"BEADS_DOLT_AUTO_START=0", "BD_DISABLE_METRICS=1", "DOLT_METRICS_DISABLED=1"}

// Env is a whole environment in which "bd" means Bin, on this ledger.
func (w *Workspace) Env() []string {
	return append([]string{
		"PATH=" + filepath.Dir(w.Bin) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + w.home,
		"BEADS_DIR=" + filepath.Join(w.Dir, ".beads"),
	}, quiet...)
}

// Run runs bd in the workspace and returns its trimmed output.
// A failure ends the test.
func (w *Workspace) Run(t testing.TB, args ...string) string {
	t.Helper()
	return w.run(t, w.Bin, args...)
}

// SQL runs statements on the ledger's database, behind bd's back.
func (w *Workspace) SQL(t testing.TB, statements ...string) {
	t.Helper()
	db, err := sql.Open("mysql", fmt.Sprintf("root@tcp(127.0.0.1:%d)/", w.Port))
	check(t, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	for _, statement := range append([]string{"CREATE DATABASE IF NOT EXISTS " + w.Database, "USE " + w.Database}, statements...) {
		if _, err := db.ExecContext(t.Context(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

// Stop ends the stand-in for good, as an outage would.
func (w *Workspace) Stop() { w.stop() }

func (w *Workspace) run(t testing.TB, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = w.Dir, w.Env(), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", filepath.Base(program), args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
