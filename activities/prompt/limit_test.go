package prompt

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
)

func TestALongFieldIsQuotedInPart(t *testing.T) {
	m := models.NewMission(models.Operator, "app", "", models.Request{Operation: models.OpTackle, IssueID: "app-1"})
	text, err := For(m, models.Project{}, models.Issue{Title: "Long", Description: strings.Repeat("é", 16_001)})
	require.NoError(t, err)
	require.Equal(t, 16_000, strings.Count(text, "é"))
}
