package ledger

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bdx/config"
	"bdx/models"
)

func parse(t *testing.T, lines ...string) *Snapshot {
	t.Helper()
	g, _, err := readExport(strings.NewReader(strings.Join(lines, "\r\n")), knownLines{}, config.NewScrubber("canary-secret"))
	require.NoError(t, err)
	return g.snapshot(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
}

func TestUntidyExportLoads(t *testing.T) {
	s := parse(t,
		"\ufeff"+`{"id":"a","title":"New","status":"Review","updated_at":"2025-01-02T01:00:00+01:00","surprise":[1],"comments":[{"id":7}]}`,
		"  ",
		"<<<<<<< HEAD",
		`{"id":"a","title":"Old","updated_at":"2025-01-01T00:00:00Z"}`,
		`{"_type":"memory","key":"k"}`,
		`{"id":"gone","status":"tombstone"}`,
		`{"id":"huge","title":"`+strings.Repeat("x", maxLine)+`"}`,
		`{"id":"b","priority":"high","notes":"`+strings.Repeat("x", 1<<20)+`"}`,
		`{"title":"no id"}`,
		`{"id":"c","due_at":"soon","dependencies":[{"depends_on_id":"a","type":"parent_child"},{"depends_on_id":"gone","type":"blocks"}]}`)
	require.Equal(t, []string{"a", "b", "c"}, ids(s, func(models.Issue) bool { return true }))
	a := issueOf(t, s, "a")
	require.Equal(t, "New review 7 2025-01-02T00:00:00Z", strings.Join([]string{a.Title, a.Status, a.Comments[0].ID, a.UpdatedAt.Format(time.RFC3339)}, " "))
	require.Equal(t, []models.IssueRef{{ID: "c", DepType: "parent-child"}}, a.Dependents)
	require.True(t, issueOf(t, s, "c").Ready)
	require.Len(t, s.Problems, 5)
	for i, start := range []string{"line 3: not JSON", "line 7: longer", "line 8: priority", "line 9: not an issue", "line 10: due_at"} {
		require.Contains(t, s.Problems[i], start)
	}
}

func TestAFileOfNoIssuesIsRefused(t *testing.T) {
	_, _, err := readExport(strings.NewReader("id,title\n"), knownLines{}, config.NewScrubber())
	require.ErrorContains(t, err, "line 1")
}

func TestSecretsAreRedactedFromEveryField(t *testing.T) {
	s := parse(t, strings.ReplaceAll(`{"id":"a","title":"S","description":"S","design":"S","notes":"S","acceptance_criteria":"S","assignee":"S",`+
		`"owner":"S","created_by":"S","external_ref":"S","close_reason":"S","labels":["S"],"metadata":{"k":"S"},"due_at":"`+strings.Repeat("x", 30)+`S",`+
		`"comments":[{"author":"S","text":"S"}],"dependencies":[{"depends_on_id":"S"}]}`, "S", "canary-secret"))
	issue, events := s.Entries[0].Issue()
	all, err := json.Marshal([]any{s, issue, events})
	require.NoError(t, err)
	require.NotContains(t, string(all), "canary")
	require.Equal(t, config.Redacted, issue.Title)
}

func TestBlocksReachDescendantsAndDeferralsExpire(t *testing.T) {
	s := parse(t,
		`{"id":"a","defer_until":"2026-02-01T00:00:00Z"}`,
		`{"id":"b","dependencies":[{"depends_on_id":"a","type":"blocks"},{"depends_on_id":"d","type":"parent-child"}]}`,
		`{"id":"c","dependencies":[{"depends_on_id":"b","type":"parent-child"}]}`,
		`{"id":"d","dependencies":[{"depends_on_id":"c","type":"parent-child"}]}`,
		`{"id":"e","issue_type":"gate"}`)
	require.Equal(t, []string{"b", "c", "d"}, ids(s, func(i models.Issue) bool { return i.Blocked }))
	require.Empty(t, ids(s, func(i models.Issue) bool { return i.Ready }))
	require.Equal(t, time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC), s.Expires)
}

func TestPublicExportsLoadWhole(t *testing.T) {
	for name, want := range map[string]int{"beads-ui.jsonl": 208, "beads-rust.jsonl": 512} {
		data, err := os.ReadFile("../../../shared/samples/ledgers/" + name)
		if err != nil {
			t.Skip("the sample ledgers are absent")
		}
		s := parse(t, string(data))
		require.Empty(t, s.Problems)
		require.Len(t, s.Entries, want)
	}
}

func TestTimesAreReadInEachUsualForm(t *testing.T) {
	for _, text := range []string{"2025-01-02T00:00:00Z", "2025-01-02 00:00:00", "2025-01-02 01:00:00.000+01:00", "2025-01-02T01:00:00+0100", "2025-01-02"} {
		require.Equal(t, time.Date(2025, 1, 2, 0, 0, 0, 0, time.UTC), parseTime(text), text)
	}
}
