package autopilot_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/browser"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

// sound is the project's check. The left and right files each pass alone.
const sound = `test ! -e broken; test ! -e left -o ! -e right; if grep -qs '^<<<' notes; then exit 1; fi`

// flaky fails the first time that it sees issue 20's work, and logs what passes.
const flaky = sound + `; if [ -e demo-20.txt ] && mkdir $SHARED/flaked 2>/dev/null; then echo timed out; exit 1; fi; git rev-parse HEAD >> $SHARED/passed`

// mergeAndMend is what an agent does with a follow-up about a merge.
const mergeAndMend = `git merge bdx/integration || { grep -v '^[<=>]' notes > mended; mv mended notes; git commit -qam Resolve; }`

func TestThirtyIssuesLandOnceAndInOrderUnderKill9(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	// Four lanes of two stacked diamonds, joined in pairs by the last two issues.
	blockers := map[int][]int{29: {7, 14}, 30: {21, 28}}
	for top := 1; top < 29; top += 7 {
		blockers[top] = nil
		for _, from := range []int{top, top + 3} {
			blockers[from+1], blockers[from+2], blockers[from+3] = []int{from}, []int{from}, []int{from + 1, from + 2}
		}
	}
	// Issues 2 and 3, and 9 and 10, wait for each other, so that neither has the other's work.
	meet := func(me, other, first, later string) string {
		return fmt.Sprintf("if [ $RUN = 1 ]; then touch $SHARED/%s\n%s%s; else %s; fi\n", me, until(other), first, later)
	}
	special := map[int]string{
		2:  meet("2", "3", "echo two >> notes", mergeAndMend),
		3:  meet("3", "2", "echo three >> notes", mergeAndMend),
		9:  meet("9", "10", "touch left", "rm -f left"),
		10: meet("10", "9", "touch right", "rm -f right"),
		15: "bd update $ID --claim; bd close $ID --reason=Done\n",
		26: "touch broken; if [ $RUN = 1 ]; then bd update $ID --claim; bd close $ID --reason=Done; fi\n",
	}
	const hopeless = "26"
	held := []string{"28", "30"}
	for n := 1; n <= 30; n++ {
		script, names := special[n]+work, []string{}
		for _, blocker := range blockers[n] {
			names = append(names, fmt.Sprint(blocker))
			script = fmt.Sprintf("test -e demo-%d.txt\n", blocker) + script
		}
		r.issue(fmt.Sprint(n), script, names...)
	}
	r.start("BDX_AUTOPILOT_MAX_FIXES=2")
	r.commit("notes", "one\n")
	main, status := r.git("rev-parse", "main"), r.git("status", "--porcelain")
	r.fly("--parallel", "4", "--verify", flaky)

	random := rand.New(rand.NewPCG(1, 0))
	for kill, landed := range []int{0, 4, 9, 14, 19, 24} {
		r.await(func(a api.Autopilot) bool { return a.Counts[models.NodeDone] >= landed })
		time.Sleep(time.Duration(random.IntN(700)) * time.Millisecond) // to cut a different step each time
		if r.Kill9(); kill == 3 {
			require.NoError(t, os.RemoveAll(filepath.Join(r.DataDir, "temporal")))
		}
		require.NoError(t, r.Start())
	}
	a := r.awaitState(models.AutopilotFinished)

	// Each issue has landed once, after its blockers, as a commit that passed.
	passed, err := os.ReadFile(filepath.Join(r.shared, "passed"))
	require.NoError(t, err)
	tree := t.TempDir()
	r.git("clone", "--quiet", "--shared", ".", tree)
	var order []string
	for line := range strings.Lines(r.git("log", "--first-parent", "--reverse", "--format=%H %s", "main..bdx/integration")) {
		var commit string
		var n int
		_, err := fmt.Sscanf(line, "%s Land demo-%d:", &commit, &n)
		require.NoError(t, err, line)
		require.NotContains(t, order, fmt.Sprint(n))
		for _, blocker := range blockers[n] {
			assert.Contains(t, order, fmt.Sprint(blocker), "before %d", n)
		}
		order = append(order, fmt.Sprint(n))

		assert.Contains(t, string(passed), commit)
		_, err = harness.Git(tree, "checkout", "--quiet", commit)
		check := exec.Command("sh", "-ec", sound)
		check.Dir = tree
		require.NoError(t, err)
		assert.NoError(t, check.Run(), line)
	}
	assert.Len(t, order, 27)
	assert.ElementsMatch(t, []string{"one", "two", "three"}, strings.Fields(r.git("show", "bdx/integration:notes")))

	for name, state := range r.inLedger() {
		assert.Equal(t, map[bool]string{true: "closed", false: "open"}[slices.Contains(order, name)], strings.Fields(state)[0], name)
	}
	assert.Equal(t, "open", r.inLedger()[hopeless], "reopened and released")
	missions, err := r.Client.Missions(t.Context(), api.MissionQuery{})
	require.NoError(t, err)
	assert.Equal(t, 28, missions.Total)
	assert.Equal(t, []int{3, 3, 2, 3}, []int{r.runs("2") + r.runs("3"), r.runs("9") + r.runs("10"), r.runs("20"), r.runs(hopeless)})
	assert.Contains(t, r.Said(t, mission(node(a, "20")), models.FromOperator)[1], "timed out")

	assert.Contains(t, node(a, hopeless).Detail, "after 2 follow-ups, the check fails")
	alerts := awaitAlert(t, r.Site, "27 done, 3 stuck")
	require.Len(t, alerts, 1)
	assert.Equal(t, models.RunComplete, alerts[0].Kind)
	assert.Contains(t, alerts[0].Text, "git merge bdx/integration")
	for _, name := range held {
		assert.Contains(t, alerts[0].Text, "demo-"+name+": it waits for demo-"+hopeless)
	}
	assert.Equal(t, main, r.git("rev-parse", "HEAD"))
	assert.Equal(t, status, r.git("status", "--porcelain"))

	t.Run("page", func(t *testing.T) {
		tab := r.browse(t)
		tab.Go("/autopilots/" + a.Autopilot.ID)
		tab.See("#needs", "demo-"+hopeless)
		tab.See("#counts", "27 done")
		tab.Inspect("autopilot-graph")
		tab.Click("a", "List")
		tab.See("td", "it waits for demo-"+hopeless)
		tab.Inspect("autopilot-list")
	})
}

// browse opens a browser that is signed in as an admin.
func (r *rig) browse(t *testing.T) *browser.Tab {
	tab := browser.Open(t, r.URL)
	r.Join(t, "ada", models.RoleAdmin)
	tab.Go("/sign-in")
	tab.Fill("[name=name]", "ada")
	tab.Fill("[name=password]", harness.Password)
	tab.Click("button", "Sign in")
	tab.See("nav", "Autopilot")
	return tab
}
