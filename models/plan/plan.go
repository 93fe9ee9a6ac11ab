// Package plan decides in which order an autopilot takes a ledger's issues. It
// is pure: the same input gives the same plan, whatever its order.
package plan

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"time"

	"bdx/models"
)

// Input is all that a plan depends on.
type Input struct {
	// Issues may leave out closed ones that have no children and are not busy.
	// Only an epic needs its dependents.
	Issues    []models.Issue
	Selection models.Selection
	// Stages has the issues that the autopilot has taken. One that it has in
	// hand is unfinished, whatever the ledger says.
	Stages map[string]models.Stage
	// Busy has the issues with a live mission, which are unfinished too.
	Busy map[string]bool
	Now  time.Time
}

// Entry is a selected issue that is unfinished and not yet taken.
type Entry struct {
	IssueID  string `json:"issue_id"`
	Title    string `json:"title"`
	Priority int    `json:"priority"`
	// Wave is 1 if it can start now, and otherwise one more than its last blocker's.
	Wave int `json:"wave,omitempty"`
	// Unblocks counts the planned issues that wait for it, directly or not.
	Unblocks int `json:"unblocks,omitempty"`
	// Blockers are all that must come before it, finished or not.
	Blockers []string `json:"blockers,omitempty"`
	// Reason says why it will not be taken.
	Reason string `json:"reason,omitempty"`
}

// Plan is what an autopilot has left to do.
type Plan struct {
	// Steps are in order of wave, priority and how much they unblock.
	Steps []Entry `json:"plan"`
	// Blocked would be taken but for a blocker that will not be, or a cycle.
	Blocked []Entry `json:"blocked"`
	// Skipped are claimed, deferred, epics or no work items.
	Skipped []Entry `json:"skipped"`
	// Cycles each list issues that wait for the next, and the last for the first.
	Cycles [][]string `json:"cycles"`
	// Epics can be closed now: their children have finished, and the autopilot
	// landed one of those, or has an issue that waits for the epic.
	Epics []Entry `json:"-"`
}

// Ready returns the steps that can start now, best first.
func (p Plan) Ready() []Entry {
	later, _ := slices.BinarySearchFunc(p.Steps, 2, func(e Entry, wave int) int { return e.Wave - wave })
	return p.Steps[:later]
}

// Make returns the plan.
func Make(in Input) Plan {
	g := newGraph(in)
	s := &sorter{Plan: Plan{Steps: []Entry{}, Blocked: []Entry{}, Skipped: []Entry{}, Cycles: [][]string{}}}
	for _, n := range g.nodes {
		if g.wanted(n) {
			s.visit(n)
		}
	}
	for _, n := range s.planned {
		if n.epic && len(n.waitsFor) == 0 {
			s.Epics = append(s.Epics, n.Entry)
		}
	}
	for _, n := range g.nodes {
		if n.selected { // the other epics, which may be in cycles
			s.visit(n)
		}
	}
	countUnblocked(s.planned)
	for _, n := range g.nodes {
		switch {
		case !n.selected || n.finished || n.stage != "":
		case n.epic:
			n.Wave, n.Unblocks, n.Reason = 0, 0, cmp.Or(n.Reason, "it is an epic, whose work is that of its children")
			fallthrough
		case n.skipped:
			s.Skipped = append(s.Skipped, n.Entry)
		case n.Reason != "":
			s.Blocked = append(s.Blocked, n.Entry)
		default:
			s.Steps = append(s.Steps, n.Entry)
		}
	}
	slices.SortStableFunc(s.Steps, func(a, b Entry) int {
		return cmp.Or(a.Wave-b.Wave, a.Priority-b.Priority, b.Unblocks-a.Unblocks)
	})
	return s.Plan
}

// sorter walks from each issue to its blockers, depth first.
type sorter struct {
	Plan
	path    []*node
	planned []*node // blockers first
}

// visit gives n its wave, or the reason why it has none.
func (s *sorter) visit(n *node) {
	if n.visited {
		return
	}
	s.path = append(s.path, n)
	n.visited, n.depth = true, len(s.path)
	wave := 1
	for _, blocker := range n.waitsFor {
		if blocker.depth > 0 {
			s.name(s.path[blocker.depth-1:])
		}
		s.visit(blocker)
		if n.Reason == "" && !n.stage.Active() && blocker.Wave == 0 {
			n.cause = cmp.Or(blocker.cause, blocker)
			n.Reason = "it waits for " + n.cause.IssueID + " (" + n.cause.Reason + ")"
		}
		wave = max(wave, blocker.Wave+1)
	}
	s.path, n.depth = s.path[:len(s.path)-1], 0
	switch {
	case n.stage.Active():
		n.Wave = 1
	case n.Reason == "":
		if n.epic { // which closes in the wave of its last child
			wave = max(wave-1, 1)
		}
		n.Wave, n.index = wave, len(s.planned)+1
		s.planned = append(s.planned, n)
	}
}

const inCycle = "it is in a dependency cycle"

// name reports a cycle. One that overlaps an earlier one is left unnamed, which
// keeps the report no larger than the ledger.
func (s *sorter) name(cycle []*node) {
	if first := cycle[0]; first.Reason == "" {
		first.Reason = inCycle
	}
	if slices.ContainsFunc(cycle, func(n *node) bool { return n.named }) {
		return
	}
	ids := make([]string, len(cycle))
	for i, n := range cycle {
		if ids[i], n.named = n.IssueID, true; !n.skipped {
			n.Reason, n.cause = inCycle, nil
		}
	}
	s.Cycles = append(s.Cycles, ids)
}

// Describe names a cycle, as "a → b → a".
func Describe(cycle []string) string { return strings.Join(cycle, " → ") + " → " + cycle[0] }

// countUnblocked counts each issue's descendants exactly, 64 of them at a time:
// each passes its bit up to its blockers.
func countUnblocked(planned []*node) {
	type edge struct{ from, to int }
	var edges []edge // dependents first
	for i, n := range slices.Backward(planned) {
		for _, blocker := range n.waitsFor {
			if blocker.index > 0 {
				edges = append(edges, edge{i, blocker.index - 1})
			}
		}
	}
	below, counts := make([]uint64, len(planned)), make([]int, len(planned))
	for first := 0; first < len(planned); first += 64 {
		clear(below)
		for i := range min(64, len(planned)-first) {
			if !planned[first+i].epic {
				below[first+i] = 1 << i
			}
		}
		for _, e := range edges {
			below[e.to] |= below[e.from]
		}
		for i, set := range below {
			counts[i] += bits.OnesCount64(set)
		}
	}
	for i, n := range planned {
		n.Unblocks = counts[i] - 1 // less itself
	}
}
