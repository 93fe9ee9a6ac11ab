package harness

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"
)

// The parts of a history that name the machine.
var (
	identity    = regexp.MustCompile(`("\w*[iI]dentity"):\s*"[^"]*"`)
	stickyQueue = regexp.MustCompile(`"name":\s*"[^"]*:[0-9a-f-]{36}"`)
)

// History returns the events of a workflow's latest run, once it has ended.
func History(t testing.TB, c client.Client, workflowID string) *history.History {
	t.Helper()
	all := &history.History{}
	for events := c.GetWorkflowHistory(t.Context(), workflowID, "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		require.NoError(t, err)
		all.Events = append(all.Events, event)
	}
	return all
}

// RecordingPrefix returns the prefix for the names of new recorded histories,
// and skips the test unless BDX_TEST_RECORD gives one.
func RecordingPrefix(t testing.TB) string {
	prefix := os.Getenv("BDX_TEST_RECORD")
	if prefix == "" {
		t.Skip("set BDX_TEST_RECORD to record")
	}
	return prefix
}

// RecordHistory saves a history as dir/name.json, for package workflows to replay.
func RecordHistory(t testing.TB, dir, name string, h *history.History) {
	t.Helper()
	path := filepath.Join(dir, name+".json")
	require.NoFileExists(t, path, "old histories must stay; choose another prefix")
	text, err := temporalproto.CustomJSONMarshalOptions{Indent: "  "}.Marshal(h)
	require.NoError(t, err)
	text = stickyQueue.ReplaceAll(identity.ReplaceAll(text, []byte(`$1: ""`)), []byte(`"name": "sticky"`))
	require.NoError(t, os.WriteFile(path, append(text, '\n'), 0o644))
}
