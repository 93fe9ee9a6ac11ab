package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/providers/demo"
	"bdx/e2e/harness"
	"bdx/server/api"
)

func TestCLIOnTheDemo(t *testing.T) {
	t.Parallel()
	site := harness.Prepare(t)
	site.Args = []string{"--demo"}
	require.NoError(t, site.Start())
	assert.Contains(t, site.CLI(t, "ready"), demo.EasyIssue)

	awaitIssue := func(t *testing.T, id, want string) {
		harness.Eventually(t, func() error {
			if shown := site.CLI(t, "issues", id); !strings.Contains(shown, want) {
				return errors.New(shown)
			}
			return nil
		})
	}

	t.Run("a wait outlasts a crash", func(t *testing.T) {
		watcher := site.Command("tackle", demo.EasyIssue, "--wait")
		stdout, err := watcher.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, watcher.Start())
		var lines []string
		for scanner := bufio.NewScanner(stdout); scanner.Scan(); {
			if lines = append(lines, scanner.Text()); strings.Contains(scanner.Text(), "bd_claim") {
				require.NoError(t, site.Restart())
			}
		}
		require.NoError(t, watcher.Wait())
		assert.Equal(t, site.CLI(t, "logs", demo.EasyIssue), strings.Join(lines[1:], "\n")+"\n")
		awaitIssue(t, demo.EasyIssue, "Closed by the scripted")
	})

	t.Run("a question is answered", func(t *testing.T) {
		t.Parallel()
		assert.Contains(t, site.CLI(t, "tackle", demo.QuestionIssue, "--wait"), "bdx reply")
		assert.NotContains(t, site.CLI(t, "reply", demo.QuestionIssue, "Round up.", "--wait"), "QUESTION:")
		awaitIssue(t, demo.QuestionIssue, "Reply: Round up.")
	})

	t.Run("a failure exits non-zero, and is retried", func(t *testing.T) {
		t.Parallel()
		out, err := site.Command("tackle", demo.FailingIssue, "--wait").Output()
		require.Error(t, err)
		assert.Contains(t, string(out), "scripted to fail")
		site.CLI(t, "retry", demo.FailingIssue)
		site.CLI(t, "cancel", demo.FailingIssue)
		assert.Contains(t, site.CLI(t, "show", demo.FailingIssue), "retry of")
	})

	t.Run("a key files once", func(t *testing.T) {
		t.Parallel()
		args := []string{"file", "Dark mode", "--key", "dark-mode", "--wait", "--json"}
		var filed, again api.RequestEnvelope
		require.NoError(t, json.Unmarshal([]byte(site.CLI(t, args...)), &filed))
		require.NoError(t, json.Unmarshal([]byte(site.CLI(t, args...)), &again))
		assert.Equal(t, filed.Request.ID, again.Request.ID)
		assert.Equal(t, filed.Request.IssueID, again.Request.IssueID)
		awaitIssue(t, filed.Request.IssueID, "Dark mode")
	})
}
