package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// locate makes no connection, so none of these addresses is contacted.
func TestAdminTokenIsOnlyForLoopback(t *testing.T) {
	data := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(data, "admin.token"), []byte("admin-secret"), 0o600))
	t.Setenv("BDX_DATA_DIR", data)
	t.Setenv("BDX_TOKEN", "")
	for url, local := range map[string]bool{
		"http://127.0.0.1:1":       true,
		"http://LocalHost:1/":      true,
		"http://[::1]:1":           true,
		"https://bdx.invalid":      false,
		"http://localhost.invalid": false,
		"http://127.0.0.1.invalid": false,
	} {
		t.Setenv("BDX_URL", url)
		server, err := locate(nil)
		assert.Equal(t, local, err == nil, url)
		assert.Equal(t, local, server.token == "admin-secret", url)
	}
}
