package autopilot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bdx/models"
)

// epic makes an issue of a started rig the epic of others.
func (r *rig) epic(name string, children ...string) {
	r.ledger.Run(r.t, "update", "demo-"+name, "--type=epic")
	for _, child := range children {
		r.ledger.Run(r.t, "dep", "add", "demo-"+child, "demo-"+name, "--type=parent-child")
	}
}

func TestAnEpicClosesOnceItsChildrenHaveLanded(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	for _, name := range []string{"epic", "child", "earlier", "bucket", "old"} {
		r.issue(name, work)
	}
	r.issue("next", "test -e demo-child.txt; "+work, "epic", "earlier")
	r.start()
	r.ledger.Run(t, "close", "demo-old") // first, or an older bd would close its epics itself
	r.epic("epic", "child")
	r.epic("earlier", "old")
	r.epic("bucket", "old")
	r.fly("--verify=true")
	r.awaitState(models.AutopilotFinished)
	assert.Equal(t, map[string]string{
		"epic": "closed", "child": "closed", "earlier": "closed", "old": "closed", "next": "closed", "bucket": "open",
	}, r.inLedger())
	assert.Zero(t, r.runs("epic")+r.runs("earlier"))
}

func TestAnEpicThatGainsAChildAfterItWasPickedStaysOpen(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	for _, name := range []string{"epic", "old", "late"} {
		r.issue(name, work)
	}
	r.issue("next", work, "epic")
	r.start()
	r.ledger.Run(t, "close", "demo-old")
	r.epic("epic", "old")
	r.git("branch", "bdx/integration")
	r.commit("from-main", "new") // which is checked between the pick and the closing
	r.fly("--verify="+until("go"), "demo-next")
	r.awaitNode("epic", "finishing")
	r.epic("epic", "late")
	r.write("go", "")
	assert.Contains(t, node(r.awaitState(models.AutopilotFinished), "epic").Detail, "open child")
	assert.Equal(t, "open", r.inLedger()["epic"])
	assert.Zero(t, r.runs("next"))
}
