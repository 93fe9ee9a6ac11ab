package bdtest

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// standInPath builds the stand-in into Go's build cache, once for all tests.
var standInPath = sync.OnceValues(func() (string, error) {
	_, file, _, _ := runtime.Caller(0)
	var stderr strings.Builder
	cmd := exec.Command("go", "tool", "-n", "sqlstandin") //nolint:noctx // shared by tests, so it outlives each
	cmd.Dir, cmd.Stderr = filepath.Join(filepath.Dir(file), "..", "sqlstandin"), &stderr
	cmd.Env = append(cmd.Environ(), "GOFLAGS=-tags=gms_pure_go -buildvcs=false")
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("build the SQL stand-in: %w\n%s", err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
})

func startStandIn(t testing.TB) (port int, stop func()) {
	t.Helper()
	path, err := standInPath()
	check(t, err)
	cmd := exec.CommandContext(t.Context(), path)
	stdin, err := cmd.StdinPipe()
	check(t, err)
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = stdin.Close()
		_ = cmd.Wait()
	})
	t.Cleanup(stop)
	_, err = fmt.Fscan(stdout, &port)
	check(t, err)
	return port, stop
}
