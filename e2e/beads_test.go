package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/bdtest"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

// The test plays the agent: it knows only what each prompt tells it.
func TestFileAndTackleOnARealLedger(t *testing.T) {
	t.Parallel()
	const project = "demo"
	ledger := bdtest.New(t)
	runner := startRunner(t, fakerunner.Options{})
	env := append(harness.WebhookEnv(runner, project), "BDX_BD_BIN="+ledger.Bin)
	r := &rig{Site: harness.Start(t, ledger.Dir, env...), runner: runner}
	mirrored := func(id, field string) {
		harness.Eventually(t, func() error {
			if res := r.HTTP(t, http.MethodGet, "/api/projects/"+project+"/issues?include_closed=true", ""); !strings.Contains(res.Body, id) || !strings.Contains(res.Body, field) {
				return fmt.Errorf("the mirror has no %s with %s: %s", id, field, res.Body)
			}
			return nil
		})
	}

	filing := r.Dispatch(t, project, models.Request{Operation: models.OpFile, Title: "Fix the cart", Notes: "It loses items."})
	run := r.run(t, filing, 1)
	assert.Equal(t, ledger.Database, told(t, run, `Beads Dolt database: (\S+)`))
	var created struct{ ID string }
	out := ledger.Run(t, "create", "--json", "--title="+told(t, run, `<title[^>]*>\s*(.+?)\s*</title`),
		"--description="+told(t, run, `<notes[^>]*>\s*(.+?)\s*</notes`), "--metadata="+told(t, run, `--metadata='(.+?)'`))
	require.NoError(t, json.Unmarshal([]byte(out), &created), out)
	run.Finish(fakerunner.Result{Summary: "filed", IssueID: created.ID})
	assert.Equal(t, created.ID, r.Await(t, filing, models.Succeeded).IssueID)
	mirrored(created.ID, `"title":"Fix the cart"`)

	tackle := r.Dispatch(t, project, models.Request{Operation: models.OpTackle, IssueID: created.ID})
	run = r.run(t, tackle, 1)
	assert.Contains(t, run.Prompt, "It loses items.")
	id, actor := told(t, run, `Issue id: (\S+)`), told(t, run, "`(--actor=.+?)`")
	ledger.Run(t, "update", id, "--claim", actor)
	mirrored(id, `"status":"in_progress"`)
	ledger.Run(t, "close", id, "--reason=Fixed", actor)
	r.finish(t, tackle, 1, "closed")
	mirrored(id, `"status":"closed"`)
}

// told returns the part of a run's prompt that the pattern's group matches.
func told(t *testing.T, run *fakerunner.Run, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(run.Prompt)
	require.NotNil(t, match, "no %s in:\n%s", pattern, run.Prompt)
	return match[1]
}
