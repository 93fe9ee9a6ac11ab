package e2e

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
)

func TestStartIsRefusedWithCauseAndFix(t *testing.T) {
	t.Parallel()
	first := harness.Start(t, t.TempDir())
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	file := filepath.Join(t.TempDir(), "config.yaml")
	require.NoError(t, os.WriteFile(file, []byte("dispatch:\n  run_limmit: 1h\n"), 0o600))

	for name, c := range map[string]struct{ setting, cause, fix string }{
		"misspelt variable":  {"BDX_DISPATCH_PROVIDR=webhook", "BDX_DISPATCH_PROVIDR", "BDX_DISPATCH_PROVIDER"},
		"misspelt key":       {"BDX_CONFIG=" + file, "run_limmit", "run_limit"},
		"busy HTTP port":     {"BDX_LISTEN=" + busy.Addr().String(), "in use", "BDX_LISTEN"},
		"busy Temporal port": {"BDX_TEMPORAL_LISTEN=" + busy.Addr().String(), "in use", "BDX_TEMPORAL_LISTEN"},
		"second server":      {"BDX_DATA_DIR=" + first.DataDir, "another bdx server", "BDX_DATA_DIR"},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.Prepare(t)
			s.Env = append(s.Env, c.setting)
			require.ErrorContains(t, s.Start(), "exit status")
			assert.Contains(t, s.Log(), c.cause)
			assert.Contains(t, s.Log(), c.fix)
		})
	}
	assert.Equal(t, http.StatusOK, first.HTTP(t, http.MethodGet, "/api/status", "").Status)
}
