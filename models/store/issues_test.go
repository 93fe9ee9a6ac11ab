package store_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
)

func issueIDs(issues []models.Issue) string {
	var ids []string
	for _, issue := range issues {
		ids = append(ids, issue.ID)
	}
	return strings.Join(ids, " ")
}

func TestIssueFilters(t *testing.T) {
	s := storetest.Open(t)
	storetest.Seed(t, s, models.Project{ID: "other"}, models.Issue{ID: "x", Status: "open"})
	storetest.Seed(t, s, models.Project{ID: "p"},
		models.Issue{ID: "a", Status: "open", Priority: 2, IssueType: "bug", Labels: []string{"UI", "web"}, Ready: true, Title: "Login fails"},
		models.Issue{ID: "b", Status: "open", Priority: 2, IssueType: "task", Labels: []string{"web"}, Blocked: true, UpdatedAt: time.Now()},
		models.Issue{ID: "c", Status: "review", Priority: 0, IssueType: "epic", Assignee: "sam", Description: "about logins"},
		models.Issue{ID: "d", Status: "closed", Priority: 1, IssueType: "bug"})
	for _, c := range []struct {
		filter models.IssueFilter
		want   string
	}{
		{models.IssueFilter{}, "c b a"},
		{models.IssueFilter{IncludeClosed: true}, "c b a d"},
		{models.IssueFilter{Statuses: []string{"closed", "review"}}, "c d"},
		{models.IssueFilter{Types: []string{"bug", "epic"}}, "c a"},
		{models.IssueFilter{Priorities: []int{0}}, "c"},
		{models.IssueFilter{Labels: []string{"web", "ui"}}, "a"},
		{models.IssueFilter{Assignee: "sam"}, "c"},
		{models.IssueFilter{Ready: true}, "a"},
		{models.IssueFilter{Blocked: true}, "b"},
		{models.IssueFilter{Text: "LOGIN"}, "c a"},
	} {
		page, err := s.Issues(t.Context(), "p", c.filter, models.Window{Limit: 10})
		require.NoError(t, err)
		require.Equal(t, c.want, issueIDs(page.Issues), "%+v", c.filter)
	}
}

func TestBoardFollowsChanges(t *testing.T) {
	s, project := storetest.Open(t), models.Project{ID: "p"}
	board := func() (got string) {
		columns, err := s.Board(t.Context(), "p", models.IssueFilter{IncludeClosed: true}, 1)
		require.NoError(t, err)
		for _, c := range columns {
			got += fmt.Sprintf("%s:%d[%s] ", c.Status, c.Total, issueIDs(c.Issues))
		}
		return got
	}
	storetest.Seed(t, s, project, models.Issue{ID: "a", Status: "open"}, models.Issue{ID: "b", Status: "open"}, models.Issue{ID: "c", Status: "review"})
	require.Equal(t, "open:2[a] in_progress:0[] blocked:0[] deferred:0[] review:1[c] closed:0[] ", board())

	storetest.Seed(t, s, project, models.Issue{ID: "a", Status: "closed"})
	require.NoError(t, s.Write(t.Context(), func(tx *store.Tx) error { return tx.DeleteIssues("p", []string{"c"}) }))
	require.Equal(t, "open:1[b] in_progress:0[] blocked:0[] deferred:0[] closed:1[a] ", board())
}

func TestTheLatestClosedComeFirst(t *testing.T) {
	s, now := storetest.Open(t), models.Now()
	storetest.Seed(t, s, models.Project{ID: "p"},
		models.Issue{ID: "old", Status: "closed", ClosedAt: now.Add(-2 * time.Hour), UpdatedAt: now},
		models.Issue{ID: "undated", Status: "closed", Priority: 2, UpdatedAt: now.Add(-time.Hour)},
		models.Issue{ID: "new", Status: "closed", Priority: 4, ClosedAt: now})
	columns, err := s.Board(t.Context(), "p", models.IssueFilter{Statuses: []string{"closed"}}, 10)
	require.NoError(t, err)
	require.Equal(t, "new undated old", issueIDs(columns[0].Issues))
}

func TestReadyIssuesMergeProjects(t *testing.T) {
	s := storetest.Open(t)
	storetest.Seed(t, s, models.Project{ID: "p"}, models.Issue{ID: "p0", Ready: true}, models.Issue{ID: "p2", Priority: 2, Ready: true}, models.Issue{ID: "no"})
	storetest.Seed(t, s, models.Project{ID: "q", Name: "Q"}, models.Issue{ID: "q1", Priority: 1, Ready: true})
	issues, total, err := s.ReadyIssues(t.Context(), models.Window{Offset: 1, Limit: 1})
	require.NoError(t, err)
	require.Equal(t, 3, total)
	require.Len(t, issues, 1)
	require.Equal(t, []string{"q1", "q", "Q"}, []string{issues[0].ID, issues[0].Project, issues[0].ProjectName})
}

// BenchmarkBoard reads 50 cards and the count of each column.
func BenchmarkBoard(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			s := storetest.Open(b)
			storetest.Seed(b, s, models.Project{ID: "p"}, backlog(size)...)
			require.NoError(b, s.IndexIssues(b.Context(), "p"))
			for _, c := range []struct {
				name   string
				filter models.IssueFilter
			}{
				{"all", models.IssueFilter{}},
				{"filter", models.IssueFilter{Types: []string{"bug"}, Labels: []string{"api"}}},
				{"common_word", models.IssueFilter{Text: "aw0"}},
				{"two_words", models.IssueFilter{Text: "bw1 cw2"}},
				{"one_letter", models.IssueFilter{Text: "a"}},
			} {
				c.filter.IncludeClosed = true
				b.Run(c.name, func(b *testing.B) {
					for b.Loop() {
						columns, err := s.Board(b.Context(), "p", c.filter, 50)
						require.NoError(b, err)
						require.NotEmpty(b, columns[0].Issues)
					}
				})
			}
		})
	}
}

// backlog makes issues of 60 words, whose frequencies follow Zipf's law.
func backlog(size int) []models.Issue {
	rng := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(rng, 1.1, 2, 20_000)
	pick := func(from ...string) string { return from[rng.IntN(len(from))] }
	text := func(words int) string {
		var b strings.Builder
		for range words {
			n := zipf.Uint64()
			fmt.Fprintf(&b, "%cw%d ", 'a'+n%26, n)
		}
		return b.String()
	}
	issues := make([]models.Issue, size)
	for i := range issues {
		issues[i] = models.Issue{
			ID: fmt.Sprintf("p-%x", i), Title: text(8), Description: text(52), Priority: rng.IntN(5),
			Status:    pick("open", "open", "in_progress", "blocked", "deferred", "closed", "closed", "closed"),
			IssueType: pick("bug", "task", "feature"), Labels: []string{pick("api", "web", "docs")},
			UpdatedAt: time.Unix(rng.Int64N(1e9), 0),
		}
	}
	return issues
}
