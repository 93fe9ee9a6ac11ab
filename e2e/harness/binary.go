package harness

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"
)

// Binary returns the path of bdx, built from this tree once per process, or
// the value of BDX_TEST_BIN.
func Binary() (string, error) { return binary() }

var binary = sync.OnceValues(func() (string, error) {
	if bin := os.Getenv("BDX_TEST_BIN"); bin != "" {
		return filepath.Abs(bin)
	}
	return build("cmd/bdx")
})

// build keeps one output path per tree, where go build skips linking if
// nothing has changed. The lock is against other packages' tests.
func build(program string) (string, error) {
	_, source, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(source), "..", "..")
	if err := dependOn(root); err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "bdx-test", fmt.Sprintf("%.6x", sha256.Sum256([]byte(root))))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "build.lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	bin := filepath.Join(dir, filepath.Base(program))
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", bin, "./"+program)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", program, err, out)
	}
	return bin, nil
}

// dependOn lists the tree's folders. go test notes what a test reads, and
// would otherwise replay a cached pass after the program had changed.
func dependOn(root string) error {
	return filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	})
}
