package ladder

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/bdtest"
	"bdx/models"
)

// The server has no bd, so only the host can have reached the ledger.
func TestALedgerOnAHost(t *testing.T) {
	r := prepare(t, "BDX_BD_BIN=/no/bd", "BDX_TOOLS_RELAX=code.task.create").started()
	r.ledger = bdtest.New(t)
	r.CLI(t, "pages", "link", page, "--path", r.ledger.Dir, "--host", "desk")
	create := models.TaskArgs{Target: target, Title: "Elsewhere"}
	_, err := r.try(models.ToolTaskCreate, create, "")
	require.ErrorContains(t, err, "run `bdx host` there")

	env := []string{"BDX_OS_EXEC=1", "BDX_BD_BIN=" + r.ledger.Bin}
	kill := r.host(t.TempDir(), env...)
	assert.Contains(t, r.ended(r.call(models.ToolTaskCreate, create), models.Failed).Error, "offers no folder")
	kill()

	kill = r.host(r.ledger.Dir, env...)
	c := r.approve(r.call(models.ToolCodingTask, task("run")), models.ToolClaudeRun)
	filed := r.once(c, models.ToolTaskCreate, models.ToolClaudeRun, models.ToolResultFile).Result.IssueID
	kill()
	_, err = r.Client.EditPage(t.Context(), page, models.Edit{Op: models.EditTick, Bullet: r.awaitBox(filed, models.Unticked).ID})
	require.ErrorContains(t, err, "is not connected")

	r.ledger.Run(t, "close", filed)
	r.ledger.Run(t, "create", "--id=demo-new", "--title=New")
	r.host(r.ledger.Dir, env...)
	r.awaitBox(filed, models.Ticked)
	r.awaitBox("demo-new", models.Unticked)
	r.CLI(t, "pages", "tick", page, "demo-new")
	r.started().awaitBox("demo-new", models.Ticked) // the close waits for the host to come back
	assert.Equal(t, map[string]string{filed: "closed", "demo-new": "closed"}, r.issues())
	assert.Len(t, r.bullets(page, models.IssueBullet), 2)
}

func TestAnIssueFiledThroughALinkHasOneBullet(t *testing.T) {
	r := prepare(t, "BDX_TOOLS_RELAX=code.task.create").withLedger()
	r.Args = []string{r.dir}
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(r.ledger.Dir, link))
	r.started().CLI(t, "pages", "link", page, "--path", link)
	r.ended(r.call(models.ToolTaskCreate, models.TaskArgs{Target: target, Title: "Mend the cart"}), models.Succeeded)
	r.ledger.Run(t, "create", "--id=demo-new", "--title=New")
	r.started().awaitBox("demo-new", models.Unticked)
	assert.Len(t, r.bullets(page, models.IssueBullet), 2)
}
