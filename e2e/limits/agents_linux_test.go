package limits

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func TestAnAgentPastEachLimit(t *testing.T) {
	t.Parallel()
	harness.NeedLinuxSandbox(t)
	cases := []struct {
		name  string
		steps []string
		ends  models.Status
		check func(*testing.T, harness.Site, models.Record)
	}{
		{"a line of 128 MiB", []string{"raw head -c 134217729 /dev/zero; echo", "say After."}, models.Succeeded, func(t *testing.T, s harness.Site, m models.Record) {
			assert.Equal(t, "After.", m.ResultSummary)
			assert.Contains(t, s.HTTP(t, http.MethodGet, path(m)+"/stream?follow=false", "").Body, "skipped a line of over 128 MiB")
		}},
		{"output of 512 MiB", []string{"raw head -c 536870913 /dev/zero >&2", "hang"}, models.Failed, func(t *testing.T, _ harness.Site, m models.Record) {
			assert.Contains(t, m.ErrorMessage, "output")
		}},
		{"a summary of 4,000 characters", []string{"say " + text(4001)}, models.Succeeded, func(t *testing.T, _ harness.Site, m models.Record) {
			assert.Equal(t, 4000, utf8.RuneCountInString(m.ResultSummary))
		}},
		{"a message of 64,000 characters", []string{`raw printf '{"type":"assistant","message":{"content":[{"type":"text","text":"%064001d"}]}}\n' 0`, "say After."}, models.Succeeded, func(t *testing.T, s harness.Site, m models.Record) {
			stream := s.HTTP(t, http.MethodGet, path(m)+"/stream?follow=false", "").Body
			assert.True(t, strings.Contains(stream, `"`+strings.Repeat("0", 64_000)+`"`))
		}},
		{"a diff of 2 MiB", []string{"sh seq 300000 > long.txt"}, models.Succeeded, func(t *testing.T, s harness.Site, m models.Record) {
			var answer api.DiffEnvelope
			require.NoError(t, s.Client.Do(t.Context(), http.MethodGet, path(m)+"/diff", nil, &answer))
			assert.True(t, answer.Diff.Truncated)
			assert.InDelta(t, 2<<20-50, len(answer.Diff.Patch), 50)
			assert.Equal(t, http.StatusOK, s.HTTP(t, http.MethodGet, "/missions/"+m.ID+"/diff", "").Status)
		}},
		{"200 branches", []string{branches(200)}, models.Succeeded, func(t *testing.T, _ harness.Site, m models.Record) {
			assert.Empty(t, m.ErrorMessage)
		}},
		{"201 branches", []string{branches(201)}, models.Failed, keepsItsClone},
		{"repositories nested 8 deep", []string{nested(8)}, models.Succeeded, func(t *testing.T, _ harness.Site, m models.Record) {
			assert.Empty(t, m.ErrorMessage)
		}},
		{"repositories nested 9 deep", []string{nested(9)}, models.Failed, keepsItsClone},
	}
	var scripts []string
	for _, c := range cases {
		scripts = append(scripts, harness.Script(c.steps...))
	}
	dir, err := harness.WriteGitProject(t.TempDir(), 1, scripts...)
	require.NoError(t, err)
	s := start(t, dir, append(harness.FakeAgentEnv(t), "BDX_DISPATCH_RUN_LIMIT=80s")...)
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			m := s.Dispatch(t, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(i + 1)})
			c.check(t, s, s.Await(t, m, c.ends))
		})
	}
}

// branches gives the clone n in all: it starts with the base and the mission's own.
func branches(n int) string {
	return fmt.Sprintf(`sh c=$(git commit-tree -m work -p HEAD HEAD^{tree}); seq %d | sed "s,.*,create refs/heads/b& $c," | git update-ref --stdin`, n-2)
}

func nested(n int) string {
	return fmt.Sprintf(`sh for n in $(seq %d); do git init -q d && cd d && echo $n > f; done`, n)
}

func path(m models.Record) string { return "/api/projects/" + m.ProjectID + "/dispatch/" + m.ID }

// keepsItsClone checks that work which could not be handed over is where the mission says.
func keepsItsClone(t *testing.T, s harness.Site, m models.Record) {
	_, rest, named := strings.Cut(m.ErrorMessage, s.DataDir)
	require.True(t, named, m.ErrorMessage)
	assert.DirExists(t, s.DataDir+strings.TrimRight(strings.Fields(rest)[0], ".,:;)"))
}
