package harness

import (
	"os"
	"runtime"
	"testing"

	"bdx/activities/process/sandbox"
)

// NeedLinuxSandbox skips a test that reads /proc and runs sandboxed agents,
// where it cannot. On Linux with CI=true it skips nothing.
func NeedLinuxSandbox(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	NeedSandbox(t)
}

// NeedSandbox skips a test where the sandbox does not hold, unless CI=true.
func NeedSandbox(t testing.TB) {
	t.Helper()
	if err := sandbox.Probe(); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs the sandbox: ", err)
	}
}
