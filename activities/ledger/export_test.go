package ledger

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bdx/config"
)

// Lines come, go and change. Remembering them must change no result, and an
// issue's digest must change exactly when the issue does.
func TestRememberedLinesGiveWhatAFreshReadGives(t *testing.T) {
	rng, scrubber := rand.New(rand.NewPCG(1, 2)), config.NewScrubber()
	lines := strings.Split(randomLedger(0), "\n")
	var known knownLines
	digests, contents := map[string]string{}, map[string]string{} // each by the other
	for round := range uint64(60) {
		other := append(strings.Split(randomLedger(round), "\n"), "", "{", `{"id":"demo-i3","status":"tombstone"}`, `{"id":"x","due_at":"soon"}`)
		for range 4 {
			lines[rng.IntN(len(lines))] = other[rng.IntN(len(other))]
		}
		if round == 30 {
			scrubber.Add("Issue")
		}
		read := func(last knownLines) (issues, problems []string, next knownLines) {
			g, next, err := readExport(strings.NewReader(strings.Join(lines, "\n")), last, scrubber)
			require.NoError(t, err)
			s := g.snapshot(time.Now())
			for _, e := range s.Entries {
				issue, events := e.Issue()
				encoded, err := json.Marshal([]any{issue, events})
				require.NoError(t, err)
				content, digest := string(encoded), e.Digest()
				if digests[content] != "" || contents[digest] != "" {
					require.Equal(t, []string{digests[content], contents[digest]}, []string{digest, content})
				}
				digests[content], contents[digest], issues = digest, content, append(issues, content)
			}
			return issues, s.Problems, next
		}
		wantIssues, wantProblems, _ := read(knownLines{})
		issues, problems, next := read(known)
		require.Equal(t, wantIssues, issues)
		require.Equal(t, wantProblems, problems)
		require.LessOrEqual(t, len(next.lines), len(lines))
		known = next
	}
}

func TestAnUnchangedLineIsNotParsedAgain(t *testing.T) {
	scrubber := config.NewScrubber()
	first, known, err := readExport(strings.NewReader(`{"id":"a"}`+"\n"+`{"id":"b"}`), knownLines{}, scrubber)
	require.NoError(t, err)
	second, _, err := readExport(strings.NewReader(`{"id":"b","title":"New"}`+"\n"+`{"id":"a"}`), known, scrubber)
	require.NoError(t, err)
	require.Same(t, first.byID["a"].sketch, second.byID["a"].sketch)
	require.NotSame(t, first.byID["b"].sketch, second.byID["b"].sketch)
}
