package web_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/e2e/testenv"
	"bdx/models"
	"bdx/models/store"
)

// markup would leave an element of class "planted" on a page that took it for HTML.
const markup = `"'><img class="planted" src=x onerror="document.title='ran'"><script class="planted">document.title='ran'</script>`

func TestHostileTextStaysText(t *testing.T) {
	s := openShop(t, 2)
	quoted, err := json.Marshal(markup + "\n\n![pixel](" + s.URL + "/pixel.png) [link](javascript:alert(1)) " + strings.Repeat("W", 300))
	require.NoError(t, err)
	s.editIssue(t, 1, fmt.Sprintf(`"title":%s,"description":%[1]s,"assignee":%[1]s,"labels":[%[1]s],"comments":[{"author":%[1]s,"text":%[1]s}]`, quoted))
	s.editIssue(t, 2, fmt.Sprintf(`"status":%q`, markup))
	harness.Eventually(t, func() error {
		if !strings.Contains(s.HTTP(t, "GET", "/api"+board+"/issues", "").Body, "planted") {
			return fmt.Errorf("the edit is not mirrored")
		}
		return nil
	})
	m := s.Dispatch(t, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(1)})
	s.run(t, 1).Finish(fakerunner.Result{Status: "failed", Error: markup})
	s.Await(t, m, models.Failed)

	// A runner sends no events, diff or approval, so these go straight into the store.
	const events = 30_000
	require.NoError(t, s.Stop())
	db, err := store.Open(filepath.Join(s.DataDir, "bdx.db"))
	require.NoError(t, err)
	_, err = db.UpdateMission(t.Context(), m.ID, func(tx *store.Tx, m *models.Mission) error {
		said := make([]models.Event, events)
		for i := range said {
			said[i] = models.Event{Type: models.EventAssistant, Text: fmt.Sprintf("Step %d. %s", i+1, markup)}
		}
		m.Branch = "bdx/shop-1"
		require.NoError(t, tx.SaveDiff(models.Diff{MissionID: m.ID, Branch: m.Branch, Patch: "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+" + markup + "\n"}))
		require.NoError(t, tx.AskApproval(&models.Approval{
			Subject: "test", Title: "Run a command", Reason: "it has no sandbox", Detail: markup, RequestedBy: "mel", ExpiresAt: time.Now().Add(time.Hour),
		}))
		return tx.AddEvents(m, said...)
	})
	require.NoError(t, err)
	require.NoError(t, db.Close())
	require.NoError(t, s.Start())

	tab := signIn(t, s.Site, "/")
	mission := "/missions/" + m.ID
	for name, path := range map[string]string{
		"home": "/", "board": board, "list": board + "?view=list", "issue": board + "/issues/shop-1",
		"missions": "/missions", "mission": mission, "turns": mission + "/turns", "diff": mission + "/diff",
	} {
		tab.Go(path)
		tab.See("main", `<img class="planted"`)
		assert.Equal(t, "0", tab.Eval(`() => document.querySelectorAll(".planted, main img, a[href^=javascript]").length`), name)
		if name != "mission" { // whose hundred events are slow to audit
			tab.Inspect("hostile-" + name)
		}
	}

	t.Log("a long transcript shows its end, and leads to its start")
	tab.Go(mission)
	tab.See("#transcript", fmt.Sprintf("Step %d.", events))
	assert.Equal(t, "true", tab.Eval(`() => document.querySelectorAll("#transcript > li").length <= 200 && document.querySelector("main").scrollTop > 0`))
	tab.Click("a", "From the start")
	tab.See("#transcript", "Step 1.")

	t.Log("an approval shows exactly what will run")
	tab.Go("/")
	assert.Equal(t, markup, tab.See(".detail", "").MustText())
	tab.Click("button", "Approve")
	tab.Gone(".detail", "")
	assert.Contains(t, s.HTTP(t, "GET", "/api/approvals", "").Body, `"approvals":[]`)
}

func TestRealLedgers(t *testing.T) {
	site := prepare(t)
	for _, name := range []string{"beads-rust", "beads-ui"} {
		ledger, err := os.ReadFile(testenv.Sample(t, "ledgers/"+name+".jsonl"))
		require.NoError(t, err)
		dir := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.MkdirAll(filepath.Join(dir, ".beads"), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, ".beads", "issues.jsonl"), ledger, 0o600))
		site.Args = append(site.Args, dir)
	}
	require.NoError(t, site.Start())
	tab := signIn(t, site, "/")
	tab.Inspect("sample-home")
	tab.Click("#ready a", "See all")
	tab.See("h1", "Ready")
	tab.Go("/projects/beads_rust")
	tab.Inspect("sample-board")
	tab.Click("#column-closed .cover", "")
	tab.See("h1.title", "")
	tab.Settle()
	tab.Inspect("sample-issue")
	tab.Go("/projects/beads_ui?view=list&include_closed=true")
	tab.Inspect("sample-list")
	tab.Expect("status of 404")
	tab.Go("/projects/beads_ui/issues/none-1")
	tab.See("main", "none-1")
	tab.Inspect("sample-missing")
}
