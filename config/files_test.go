package config

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFilesListsWhatAgentsMustNotRead(t *testing.T) {
	home := t.TempDir()
	want := []string{filepath.Join(home, "bdx.yaml"), filepath.Join(home, "token")}
	if err := os.WriteFile(want[0], []byte("token_file: ~/token\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv(configEnv, want[0])
	cfg, err := LoadClient(nil)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(cfg.Files, want) {
		t.Errorf("got %q, want %q", cfg.Files, want)
	}
}
