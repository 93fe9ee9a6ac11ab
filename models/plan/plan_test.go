package plan_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/plan"
)

func issue(id string, blockers ...string) models.Issue {
	i := models.Issue{ID: id, Status: models.IssueOpen, IssueType: "task", Priority: 2, Ready: len(blockers) == 0, Blocked: len(blockers) > 0}
	for _, blocker := range blockers {
		i.Dependencies = append(i.Dependencies, models.IssueRef{ID: blocker, DepType: "blocks"})
	}
	return i
}

func with(i models.Issue, change func(*models.Issue)) models.Issue {
	change(&i)
	return i
}

func linked(i models.Issue, kind, to string) models.Issue {
	i.Dependencies = append(i.Dependencies, models.IssueRef{ID: to, DepType: kind})
	return i
}

func ids(entries []plan.Entry) (all []string) {
	for _, e := range entries {
		all = append(all, e.IssueID)
	}
	return all
}

func TestWhatIsTakenAndWhyNot(t *testing.T) {
	now := time.Now()
	epic := func(i *models.Issue) { i.IssueType = "epic" }
	in := plan.Input{Now: now, Busy: map[string]bool{"busy": true}, Issues: []models.Issue{
		issue("lone"), issue("root"), issue("leaf", "root", "gone"), issue("busy"),
		with(issue("urgent"), func(i *models.Issue) { i.Priority, i.Labels = 0, []string{"UI"} }),
		with(issue("claimed"), func(i *models.Issue) { i.Assignee = "ada" }),
		with(issue("later"), func(i *models.Issue) { i.DeferUntil = now.Add(time.Hour) }),
		with(issue("gate"), func(i *models.Issue) { i.IssueType = "gate" }),
		with(issue("epic", "root"), epic),
		linked(issue("child"), models.ParentChild, "epic"),
		linked(issue("grandchild"), models.ParentChild, "child"),
		linked(with(issue("fan-in"), func(i *models.Issue) { i.Ready, i.Blocked = false, true }), "waits-for", "epic"),
		linked(issue("related"), "related", "claimed"),
		issue("held", "claimed"), issue("x", "y"), issue("y", "x"), issue("z", "y"),
	}}
	p := plan.Make(in)
	assert.Equal(t, []string{"urgent", "root", "lone", "related", "grandchild", "leaf", "child", "fan-in"}, ids(p.Steps))
	assert.Equal(t, []string{"busy", "claimed", "epic", "gate", "later"}, ids(p.Skipped))
	assert.Equal(t, []string{"held", "x", "y", "z"}, ids(p.Blocked))
	assert.Equal(t, "it waits for claimed (it is claimed by ada)", p.Blocked[0].Reason)
	assert.Equal(t, [][]string{{"x", "y"}}, p.Cycles)

	in.Selection = models.Selection{Label: "ui"}
	assert.Equal(t, []string{"urgent"}, ids(plan.Make(in).Steps))
	in.Selection = models.Selection{IssueIDs: []string{"leaf", "root"}}
	assert.Equal(t, []string{"root", "leaf"}, ids(plan.Make(in).Steps))
	in.Selection = models.Selection{Epic: "epic"}
	p = plan.Make(in)
	assert.Empty(t, p.Steps)
	assert.Equal(t, []string{"child", "grandchild"}, ids(p.Blocked))
	assert.Equal(t, "it waits for root (it is not selected)", p.Blocked[1].Reason)
}

func TestAnIssueThatItsAgentClosedStillBlocks(t *testing.T) {
	in := plan.Input{
		Issues: []models.Issue{with(issue("a"), func(i *models.Issue) { i.Status = models.IssueClosed }), issue("b", "a")},
		Stages: map[string]models.Stage{"a": models.StageChecking},
	}
	assert.Empty(t, plan.Make(in).Ready())
	in.Stages["a"] = models.StageDone
	assert.Equal(t, []string{"b"}, ids(plan.Make(in).Ready()))
}

func TestAnEpicClosesAfterItsChildren(t *testing.T) {
	epic := func(id string) models.Issue {
		return with(issue(id), func(i *models.Issue) {
			i.IssueType, i.Dependents = models.Epic, []models.IssueRef{{ID: "long-closed", DepType: models.ParentChild}}
		})
	}
	in := plan.Input{Stages: map[string]models.Stage{}, Issues: []models.Issue{
		epic("outer"), linked(epic("inner"), models.ParentChild, "outer"), linked(issue("child"), models.ParentChild, "inner"),
		issue("next", "outer"), epic("bucket"),
		with(epic("empty"), func(i *models.Issue) { i.Dependents = nil }), issue("after-empty", "empty"),
		with(epic("claimed"), func(i *models.Issue) { i.Assignee = "ada" }), issue("after-claimed", "claimed"),
	}}
	p := plan.Make(in)
	require.Equal(t, []string{"child", "next"}, ids(p.Steps))
	assert.Equal(t, []int{1, 2}, []int{p.Steps[0].Unblocks, p.Steps[1].Wave})
	assert.Equal(t, []string{"after-claimed", "after-empty"}, ids(p.Blocked))
	assert.Empty(t, p.Epics)

	in.Stages["child"] = models.StageDone
	for selection, want := range map[*models.Selection][]string{
		{Epic: "inner"}: {"inner"}, {IssueIDs: []string{"next"}}: {"inner"}, {IssueIDs: []string{"child"}}: nil,
	} {
		chosen := in
		chosen.Selection = *selection
		assert.Equal(t, want, ids(plan.Make(chosen).Epics), *selection)
	}
	for _, id := range []string{"inner", "outer"} {
		p = plan.Make(in)
		assert.Equal(t, []string{id}, ids(p.Epics))
		assert.Empty(t, p.Ready())
		in.Stages[id] = models.StageDone
	}
	p = plan.Make(in)
	assert.Equal(t, []string{"next"}, ids(p.Ready()))
	assert.Empty(t, p.Epics, "nothing waits for the bucket, and nothing has landed in it")
}

func TestAnEpicThatClosedWithItsChildWaitsForThatToLand(t *testing.T) {
	closed := func(i *models.Issue) { i.Status = models.IssueClosed }
	in := plan.Input{Stages: map[string]models.Stage{"child": models.StageChecking}, Issues: []models.Issue{
		with(with(issue("epic"), closed), func(i *models.Issue) { i.IssueType = models.Epic }),
		with(linked(issue("child"), models.ParentChild, "epic"), closed), issue("next", "epic"),
	}}
	p := plan.Make(in)
	assert.Equal(t, []string{"next"}, ids(p.Steps))
	assert.Empty(t, p.Ready())
	in.Stages["child"], in.Issues[1].Status = models.StageSetAside, models.IssueOpen
	assert.Equal(t, []string{"next"}, ids(plan.Make(in).Blocked))
	in.Stages["child"] = models.StageDone
	assert.Equal(t, []string{"next"}, ids(plan.Make(in).Ready()))
}

// randomLedger has mostly forward links, and with cyclic a few backward ones.
func randomLedger(random *rand.Rand, size int, cyclic bool) []models.Issue {
	issues := make([]models.Issue, size)
	for n := range issues {
		var blockers []string
		for range min(n, random.IntN(4)) {
			blockers = append(blockers, fmt.Sprint("i", random.IntN(n)))
		}
		if cyclic && random.IntN(25) == 0 {
			blockers = append(blockers, fmt.Sprint("i", random.IntN(size)))
		}
		issues[n] = issue(fmt.Sprint("i", n), blockers...)
		issues[n].Priority = random.IntN(5)
		switch random.IntN(40) {
		case 0:
			issues[n].Assignee = "someone"
		case 1, 2, 3:
			issues[n].Status = models.IssueClosed
		}
	}
	return issues
}

// The plan is compared with slow and obvious answers, and then carried out.
func TestPlansOfRandomGraphs(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		issues := randomLedger(random, 1+random.IntN(150), seed%2 == 0)
		blockers, open := map[string][]string{}, map[string]models.Issue{}
		for _, i := range issues {
			if i.Status != models.IssueClosed {
				open[i.ID] = i
			}
		}
		for id, i := range open {
			for _, ref := range i.Dependencies {
				if _, unfinished := open[ref.ID]; unfinished {
					blockers[id] = append(blockers[id], ref.ID)
				}
			}
		}
		above := map[string]map[string]bool{}
		for id := range open {
			above[id] = map[string]bool{}
			for queue := slices.Clone(blockers[id]); len(queue) > 0; queue = queue[1:] {
				if !above[id][queue[0]] {
					above[id][queue[0]], queue = true, append(queue, blockers[queue[0]]...)
				}
			}
		}
		hopeless := func(id string) bool { return open[id].Assignee != "" || above[id][id] }
		var doable []string
		for id := range open {
			if !hopeless(id) && !slices.ContainsFunc(slices.Collect(maps.Keys(above[id])), hopeless) {
				doable = append(doable, id)
			}
		}

		in := plan.Input{Issues: issues, Stages: map[string]models.Stage{}}
		p := plan.Make(in)
		require.Equal(t, slices.Sorted(slices.Values(doable)), slices.Sorted(slices.Values(ids(p.Steps))), "seed %d", seed)
		require.Equal(t, len(open), len(p.Steps)+len(p.Blocked)+len(p.Skipped), "seed %d", seed)
		waves := map[string]int{}
		for _, e := range p.Steps {
			wave, unblocks := 1, 0
			for _, blocker := range blockers[e.IssueID] {
				require.Contains(t, waves, blocker, "seed %d", seed)
				wave = max(wave, waves[blocker]+1)
			}
			for _, id := range doable {
				if above[id][e.IssueID] {
					unblocks++
				}
			}
			require.Equal(t, [2]int{wave, unblocks}, [2]int{e.Wave, e.Unblocks}, "seed %d: %s", seed, e.IssueID)
			waves[e.IssueID] = wave
		}
		require.True(t, slices.IsSortedFunc(p.Steps, func(a, b plan.Entry) int {
			return cmp.Or(a.Wave-b.Wave, a.Priority-b.Priority, b.Unblocks-a.Unblocks)
		}), "seed %d", seed)

		for _, cycle := range p.Cycles {
			for n, id := range cycle {
				require.Contains(t, blockers[id], cycle[(n+1)%len(cycle)], "seed %d", seed)
			}
		}
		for id := range open {
			sharesLoop := func(cycle []string) bool { return above[id][cycle[0]] && above[cycle[0]][id] }
			require.Equal(t, above[id][id], slices.ContainsFunc(p.Cycles, sharesLoop), "seed %d: %s", seed, id)
		}

		random.Shuffle(len(issues), func(i, j int) { issues[i], issues[j] = issues[j], issues[i] })
		require.Equal(t, p, plan.Make(in), "seed %d: the order of the input matters", seed)

		var active []string
		for ready := p.Ready(); len(ready)+len(active) > 0; ready = plan.Make(in).Ready() {
			for _, e := range ready[:min(len(ready), 3-len(active))] {
				require.Empty(t, in.Stages[e.IssueID], "seed %d: %s is taken twice", seed, e.IssueID)
				for _, blocker := range blockers[e.IssueID] {
					require.Equal(t, models.StageDone, in.Stages[blocker], "seed %d", seed)
				}
				in.Stages[e.IssueID], active = models.StageWorking, append(active, e.IssueID)
			}
			n := random.IntN(len(active))
			if in.Stages[active[n]] = models.StageDone; random.IntN(20) == 0 {
				in.Stages[active[n]] = models.StageSetAside
			}
			active = slices.Delete(active, n, n+1)
		}
		for _, id := range doable {
			setAside := func(blocker string) bool { return in.Stages[blocker] == models.StageSetAside }
			require.Equal(t, slices.ContainsFunc(slices.Collect(maps.Keys(above[id])), setAside), in.Stages[id] == "", "seed %d: %s", seed, id)
		}
	}
}

func BenchmarkTenThousandIssues(b *testing.B) {
	in := plan.Input{Issues: randomLedger(rand.New(rand.NewPCG(1, 0)), 10_000, false)}
	for b.Loop() {
		plan.Make(in)
	}
}
