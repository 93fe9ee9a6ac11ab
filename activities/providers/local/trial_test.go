package local

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bdx/activities/git"
	"bdx/config"
	"bdx/e2e/testenv"
)

func TestACancelEndsWhatSetupDetached(t *testing.T) {
	testenv.Program(t, "setsid")
	h, err := Open(&config.Config{DataDir: t.TempDir(), Scrubber: config.NewScrubber()}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer h.Close()
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := h.clones.Setup(ctx, &git.Clone{Project: "shop", Root: dir, Dir: dir},
			[]string{"/bin/sh", "-ec", `setsid sh -c 'echo $$ >pid; exec sleep 60' & wait`}, nil)
		ended <- err
	}()
	var pid int
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "pid")) // absent at first
		pid, err = strconv.Atoi(strings.TrimSpace(string(text)))
		return err == nil
	}, 30*time.Second, 10*time.Millisecond)
	require.NoError(t, syscall.Kill(pid, 0))
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
	require.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)
}
