package command

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/server/api"
)

// A filter is refused as a bad request, or means the same with spaces and spare commas around it.
func FuzzIssueFilter(f *testing.F) {
	f.Add("Open, in_progress,,", "P0,4")
	f.Add("\xff", "-1")
	f.Fuzz(func(t *testing.T, status, priority string) {
		filter, err := issueFilter(api.IssueQuery{Status: status, Priority: priority})
		if err != nil {
			require.Equal(t, models.BadRequest, models.CodeOf(err))
			return
		}
		require.Subset(t, []int{0, 1, 2, 3, 4}, filter.Priorities)
		require.False(t, slices.Contains(filter.Statuses, ""))
		require.Equal(t, filter.Statuses, commaList(" ,"+strings.Join(filter.Statuses, " , ")+", "))
	})
}
