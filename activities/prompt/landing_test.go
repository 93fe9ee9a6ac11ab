package prompt_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/activities/prompt"
	"bdx/models"
)

func TestWhoeverLandsTheWorkClosesTheIssue(t *testing.T) {
	for _, landing := range []models.Landing{"", models.LandByPullRequest, models.LandByAutopilot} {
		m := models.NewMission(models.Caller{}, "shop", "claude", models.Request{Operation: models.OpTackle, IssueID: "shop-1"})
		m.Landing = landing
		text, err := prompt.For(m, models.Project{}, models.Issue{})
		require.NoError(t, err)
		require.Equal(t, landing == "", strings.Contains(text, "bd close"), text)
		require.Equal(t, landing != "", strings.Contains(text, "Do not close the issue"), text)
	}
}
