package ladder

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
)

// awaitBox returns an issue's bullet once its box has settled in a state.
func (r *rig) awaitBox(issueID string, box models.Box) (found models.Bullet) {
	r.Helper()
	r.until(issueID+" is "+string(box), func() bool {
		return slices.ContainsFunc(r.bullets(page, models.IssueBullet), func(b models.Bullet) bool {
			found = b
			return b.Props.Code.ID == issueID && b.Box == box && b.ClosingFor == ""
		})
	})
	return found
}

func TestThePageFollowsTheLedger(t *testing.T) {
	r := prepare(t).withLedger()
	for _, id := range []string{"demo-a", "demo-ab", "demo-gone", "demo-gone1", "demo-blocked"} {
		r.ledger.Run(t, "create", "--id="+id, "--title=About "+id)
	}
	r.ledger.Run(t, "dep", "add", "demo-blocked", "demo-ab")
	r.started().awaitBox("demo-a", models.Unticked)

	r.CLI(t, "pages", "tick", page, "demo-a")
	ticked := r.started().awaitBox("demo-a", models.Ticked) // the tick outlives kill -9
	_, err := r.Client.EditPage(t.Context(), page, models.Edit{Op: models.EditUntick, Bullet: ticked.ID})
	require.ErrorContains(t, err, "the ledger decides")

	// bd itself would take demo-gone1 for an id that it no longer has.
	r.ledger.Run(t, "delete", "demo-gone", "--force")
	r.CLI(t, "pages", "tick", page, "demo-gone")
	assert.Contains(t, r.awaitBox("demo-gone", models.Unticked).Props.Detail, "has no issue")
	r.CLI(t, "pages", "tick", page, "demo-blocked")
	assert.Contains(t, r.awaitBox("demo-blocked", models.Unticked).Props.Detail, "blocked")
	assert.Equal(t, map[string]string{"demo-a": "closed", "demo-ab": "open", "demo-gone1": "open", "demo-blocked": "open"}, r.issues())

	r.ledger.Run(t, "reopen", "demo-a")
	r.ledger.Run(t, "close", "demo-ab")
	r.ledger.Run(t, "create", "--id=demo-new", "--title=New")
	r.awaitBox("demo-a", models.Unticked)
	r.awaitBox("demo-ab", models.Ticked)
	assert.Equal(t, "demo-new - New", r.awaitBox("demo-new", models.Unticked).Text)
}

func TestABacklogArrivesFiftyASweep(t *testing.T) {
	t.Parallel()
	dir, err := harness.WriteProject(t.TempDir(), 120)
	require.NoError(t, err)
	r := &rig{T: t, Site: harness.Start(t, dir)}
	for _, want := range []int{50, 100, 120} {
		r.until("a sweep came", func() bool { return len(r.bullets(harness.Project, models.IssueBullet)) >= want })
		require.Len(t, r.bullets(harness.Project, models.IssueBullet), want)
		r.started()
	}
}

func TestAPageFollowsAFolderThatIsNoProject(t *testing.T) {
	t.Parallel()
	linked, err := harness.WriteProject(t.TempDir(), 1)
	require.NoError(t, err)
	other, err := harness.WriteProject(t.TempDir(), 60)
	require.NoError(t, err)
	r := &rig{T: t, Site: harness.Start(t, linked)}
	body := fmt.Sprintf(`{"name":"notes","metadata":{"fs":{"path":%q}}}`, other)
	created := r.HTTP(t, "POST", "/api/pages", body)
	require.Less(t, created.Status, 300, created.Body)
	r.until("a sweep came", func() bool { return len(r.bullets("notes", models.IssueBullet)) > 0 })
	bullets := r.bullets("notes", models.IssueBullet)
	require.Len(t, bullets, 50)
	assert.Contains(t, r.HTTP(t, "GET", "/pages/notes", "").Body, "read every five minutes")

	id := bullets[0].Props.Code.ID
	r.write(filepath.Join(other, ".beads", "issues.jsonl"), fmt.Sprintf(`{"id":%q,"title":"Renamed","status":"closed"}`, id))
	r.started().until("the ledger won", func() bool {
		return r.bullets("notes", models.IssueBullet)[0].String() == "[x] "+id+" - Renamed"
	})
}
