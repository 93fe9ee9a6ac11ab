package operate

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestAFullDiskRefusesNewWorkAndRecovers(t *testing.T) {
	t.Parallel()
	if !inOwnMounts(t) {
		return
	}
	r := withRunner(t)
	require.NoError(t, os.Mkdir(r.DataDir, 0o700))
	if err := syscall.Mount("tmpfs", r.DataDir, "tmpfs", 0, "size=64m"); err != nil {
		t.Skip("needs to mount a tmpfs: ", err)
	}
	t.Cleanup(func() { assert.NoError(t, syscall.Unmount(r.DataDir, syscall.MNT_DETACH)) })
	r.start(t, "BDX_DISK_RESERVE_MIB=16", "BDX_DISPATCH_LAUNCH_PATIENCE=5m")
	first, second := r.Await(t, r.tackle(t), models.Running), r.Await(t, r.tackle(t), models.Running)
	accepted := r.unsent(t)
	refused := func() {
		t.Helper()
		_, err := r.Client.Dispatch(t.Context(), harness.Project, r.nextRequest())
		require.ErrorContains(t, err, "the disk of bdx's data folder is full")
		assert.Equal(t, http.StatusServiceUnavailable, r.awaitText(t, "/readyz", "disk: failing").Status)
		assert.Equal(t, http.StatusOK, r.HTTP(t, "GET", "/healthz", "").Status)
		r.awaitText(t, "/metrics", "bdx_disk_full 1")
	}
	r.Client.Patience = 0

	// Within the reserve, what has begun can end.
	ballast := filepath.Join(r.DataDir, "ballast")
	var disk syscall.Statfs_t
	require.NoError(t, syscall.Statfs(r.DataDir, &disk))
	require.NoError(t, os.WriteFile(ballast, make([]byte, int64(disk.Bavail)*disk.Bsize-15<<20), 0o600))
	refused()
	r.AwaitRecord(t, accepted, func(m models.Record) bool { return m.Attention == models.AttentionStalled })
	require.NoError(t, r.runner.Up())
	r.end(t, first, models.Succeeded)

	// With no byte left, nothing is recorded and nothing is lost.
	require.ErrorIs(t, os.WriteFile(ballast+"2", make([]byte, 16<<20), 0o600), syscall.ENOSPC)
	run := r.launches(second)[0]
	run.Finish(fakerunner.Result{Summary: "Ended on a full disk."})
	harness.Eventually(t, func() error { // until the journal, which is reused, has to grow
		if _, err := r.Client.MintToken(t.Context(), models.NewID("t"), models.ScopeRead); err != nil {
			assert.ErrorContains(t, err, "is full")
			return nil
		}
		return errors.New("writes still succeed")
	})
	refused()
	polls := r.runner.Calls(fakerunner.Status)
	harness.Eventually(t, func() error {
		if m, err := r.Client.Get(t.Context(), second); !m.Status.Final() && r.runner.Calls(fakerunner.Status) == polls {
			return errors.Join(err, errors.New("bdx has not heard of the ending"))
		}
		return nil
	})
	assert.Empty(t, r.launches(accepted))

	require.NoError(t, errors.Join(os.Remove(ballast), os.Remove(ballast+"2")))
	assert.Equal(t, "Ended on a full disk.", r.Await(t, second, models.Succeeded).ResultSummary)
	r.end(t, r.tackle(t), models.Succeeded)
	r.end(t, accepted, models.Succeeded)
	assert.Equal(t, http.StatusOK, r.HTTP(t, "GET", "/readyz", "").Status)
}

// inOwnMounts reports whether the test has a mount namespace to itself, which
// no mount outlives. If not, it runs the test again in one.
func inOwnMounts(t *testing.T) bool {
	if os.Getenv("BDX_TEST_OWN_MOUNTS") != "" {
		return true
	}
	bin, err := harness.Binary()
	require.NoError(t, err)
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "BDX_TEST_OWN_MOUNTS=1", "BDX_TEST_BIN="+bin)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || bytes.Contains(out, []byte("--- SKIP")) {
		t.Skipf("needs a user namespace that can mount a tmpfs: %v\n%s", err, out)
	}
	require.NoError(t, err, "%s", out)
	return false
}
