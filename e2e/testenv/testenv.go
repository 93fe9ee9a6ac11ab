// Package testenv finds the programs and sample files that some tests need.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Program returns the path of the named program. When it is not on PATH the
// test is skipped, or fails if CI=true, so that CI cannot pass by skipping.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatalf("CI must install %s: %v", name, err)
		}
		t.Skipf("needs %s on PATH", name)
	}
	return path
}

// Sample returns the path of rel under ../shared/samples, next to the
// repository. Samples are not part of the repository, so the test is skipped
// when the file is absent.
func Sample(t testing.TB, rel string) string {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(source), "..", "..")
	path := filepath.Join(root, "..", "shared", "samples", rel)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs the sample %s: %v", rel, err)
	}
	return path
}
