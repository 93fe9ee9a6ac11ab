package ledger

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bdx/config"
)

// No text costs a ledger the good line before it, or gives an issue that cannot be stored.
func FuzzJSONL(f *testing.F) {
	const good = `{"id":"the-good-line","title":"Kept"}` + "\n"
	f.Add(`{"id":"a","status":" OPEN ","dependencies":[{"depends_on_id":"b","type":"parent_child"}]}` + "\r\n\r\n" +
		`{"id":"b","updated_at":"2026-01-02 03:04:05","dependencies":[{"depends_on_id":"a","type":"blocks"}],"comments":[{"id":1,"text":"x"}]}`)
	f.Add(`{"id":"a","priority":"high","defer_until":"9999-12-31T23:59:59-23:00","metadata":{"k":[1]}}` + "\n<<<<<<< HEAD\n")
	f.Add(`{"id":" "}`)
	f.Fuzz(func(t *testing.T, text string) {
		g, _, err := readExport(strings.NewReader(good+text), knownLines{}, config.NewScrubber())
		require.NoError(t, err)
		snapshot := g.snapshot(time.Now())
		var ids []string
		for _, entry := range snapshot.Entries {
			issue, events := entry.Issue()
			require.NotEmpty(t, issue.ID)
			require.NotContains(t, ids, issue.ID)
			require.False(t, issue.Ready && issue.Blocked)
			_, err := json.Marshal([]any{issue, events})
			require.NoError(t, err)
			ids = append(ids, issue.ID)
		}
		require.True(t, slices.Contains(ids, "the-good-line") || strings.Contains(text, "the-good-line"))
		require.Len(t, snapshot.Problems, min(snapshot.ProblemCount, maxProblems))
	})
}

// A repository's own files may name a server. Only the configured one, or one on this machine, is accepted.
func FuzzFolder(f *testing.F) {
	cfg := &config.Config{}
	cfg.Dolt.Host, cfg.Dolt.Port = "dolt.example", 3307
	f.Add(`{"dolt_mode":"server","dolt_database":"shop","dolt_server_host":"dolt.example","dolt_server_user":"other"}`, "")
	f.Add(`{"dolt_mode":"server","dolt_database":"shop","dolt_server_host":"dolt.example"}`, "3308\r\n")
	f.Add(`{"dolt_mode":"server","dolt_database":"shop","dolt_server_host":"localhost.example","dolt_server_port":1}`, "x")
	f.Add(`{"dolt_mode":"server","dolt_database":"shop"}`, "4000")
	dir := f.TempDir()
	require.NoError(f, os.Mkdir(filepath.Join(dir, ".beads"), 0o700))
	f.Fuzz(func(t *testing.T, metadata, port string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, ".beads", "metadata.json"), []byte(metadata), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, ".beads", "dolt-server.port"), []byte(port), 0o600))
		if e, ok := inspect(dir).endpoint(cfg); ok && e != configured(cfg) {
			require.True(t, e.host == "localhost" || net.ParseIP(e.host).IsLoopback(), "%+v", e)
		}
	})
}
