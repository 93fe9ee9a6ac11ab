package prompt

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
)

func TestEachRequestGetsItsInstructions(t *testing.T) {
	tackle := func(to string) models.Request {
		return models.Request{Operation: models.OpTackle, IssueID: "app-1", DestinationStatus: to}
	}
	discuss := func(intent models.Intent) models.Request {
		return models.Request{Operation: models.OpDiscuss, IssueID: "app-1", Intent: intent, Message: "Why {{.ID}}?"}
	}
	for _, c := range []struct {
		req  models.Request
		want []string
	}{
		{models.Request{Operation: models.OpFile, Notes: "two\nlines", Priority: new(0), Labels: []string{"a", "b"}, Status: "deferred"},
			[]string{"skills/file/SKILL.md", "bd create", "two\nlines", "Priority: 0", "Labels: a,b", "--status=deferred"}},
		{tackle(""), []string{"\nIssue id: app-1\n", "bd update app-1 --claim", "first run `bd update app-1 --status=open", "bd close app-1", "A <b> title"}},
		{tackle("closed"), []string{"really done", "--force"}},
		{tackle("blocked"), []string{"--status=blocked"}},
		{tackle("deferred"), []string{"--status=deferred"}},
		{tackle("open"), []string{"--status=open --assignee=", "--force"}},
		{models.Request{Operation: models.OpComment, IssueID: "app-1", Text: "Looks good"}, []string{"bd comments add", "Looks good"}},
		{discuss(models.IntentDiscuss), []string{"talk it through", "Why {{.ID}}?"}},
		{discuss(models.IntentElaborate), []string{"rewrite its description"}},
		{discuss(models.IntentClose), []string{"bd close app-1", "--force"}},
	} {
		m := models.NewMission(models.Operator, "app", "webhook", c.req)
		text, err := For(m, models.Project{DoltDatabase: "d_app"}, models.Issue{Title: "A <b> title"})
		require.NoError(t, err)
		for _, want := range append(c.want, "\nControl-plane project id: app\n", "\nBeads Dolt database: d_app\n", "\nDispatch request id: "+m.ID) {
			assert.Contains(t, text, want)
		}
		assert.False(t, AsksQuestion(text), "an echo of the prompt is no question")
	}
}

func TestAsksQuestion(t *testing.T) {
	for summary, asks := range map[string]bool{
		"QUESTION: which one?":               true,
		"Half done.\r\n\r\n**QUESTION:** A?": true,
		"The QUESTION: marker is documented": false,
		"Any questions?":                     false,
	} {
		assert.Equal(t, asks, AsksQuestion(summary), summary)
	}
}
