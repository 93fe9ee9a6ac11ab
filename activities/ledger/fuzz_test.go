package ledger

import (
	"encoding/json"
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
		g, err := parseJSONL(strings.NewReader(good + text))
		require.NoError(t, err)
		snapshot := g.snapshot(time.Now(), config.NewScrubber())
		var ids []string
		for _, entry := range snapshot.Entries {
			require.NotEmpty(t, entry.Issue.ID)
			require.NotContains(t, ids, entry.Issue.ID)
			require.False(t, entry.Issue.Ready && entry.Issue.Blocked)
			_, err := json.Marshal(entry)
			require.NoError(t, err)
			ids = append(ids, entry.Issue.ID)
		}
		require.True(t, slices.Contains(ids, "the-good-line") || strings.Contains(text, "the-good-line"))
		require.Len(t, snapshot.Problems, min(snapshot.ProblemCount, maxProblems))
	})
}
