package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A mutant is bdx with a safeguard taken out, by one change to a copy of one file.
type mutant struct {
	file, old, new string
	breaks         promise
}

var mutants = map[string]mutant{
	// A launch that a crash cut off counts as never begun.
	"claim": {
		"activities/claim.go", `a.adopt(ctx, m, errors.New(`, `a.requeue(ctx, m, errors.New(`, oneLaunch,
	},
	// Alerts that wait to be sent last only as long as the process.
	"outbox": {
		"models/store/store.go", "go s.writeLoop()", `writer.Exec("DELETE FROM deliveries"); go s.writeLoop()`, youWillBeFound,
	},
}

// runWithout runs the campaign on a mutant, and fails unless it is caught.
func runWithout(ctx context.Context, name, root string, kills int, seed uint64) error {
	m, ok := mutants[name]
	if !ok {
		return errors.New("-without takes claim or outbox")
	}
	bin, err := m.build(ctx, root)
	if err != nil {
		return err
	}
	if err := os.Setenv("BDX_TEST_BIN", bin); err != nil {
		return err
	}
	_, err = runCampaign(ctx, root, kills, seed, os.Stdout)
	if !errors.Is(err, m.breaks) {
		return errors.Join(fmt.Errorf("the campaign did not notice that the %s is missing", name), err)
	}
	fmt.Printf("Without the %s, bdx %v\n", name, err)
	return nil
}

func (m mutant) build(ctx context.Context, dir string) (string, error) {
	path, source, err := m.patch()
	if err != nil {
		return "", err
	}
	bin, patched, overlay := filepath.Join(dir, "bdx"), filepath.Join(dir, "patched.go"), filepath.Join(dir, "overlay.json")
	replace, _ := json.Marshal(struct{ Replace map[string]string }{map[string]string{path: patched}}) // strings always encode
	if err := errors.Join(os.WriteFile(patched, []byte(source), 0o600), os.WriteFile(overlay, replace, 0o600)); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-overlay", overlay, "-ldflags=-s -w", "-o", bin, "bdx/cmd/bdx")
	cmd.Stderr = os.Stderr
	return bin, cmd.Run()
}

// patch returns the file's path, and its text as changed.
func (m mutant) patch() (path, source string, err error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", "", err
	}
	path = filepath.Join(filepath.Dir(string(module)), m.file)
	text, err := os.ReadFile(path)
	if n := strings.Count(string(text), m.old); err == nil && n != 1 {
		err = fmt.Errorf("%s must hold %q once, and holds it %d times", m.file, m.old, n)
	}
	return path, strings.Replace(string(text), m.old, m.new, 1), err
}
