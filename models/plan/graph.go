package plan

import (
	"slices"
	"strings"

	"bdx/models"
)

type node struct {
	Entry
	issue             *models.Issue
	stage             models.Stage
	parents, children []*node
	waitsFor          []*node // its unfinished blockers

	epic, selected, finished, skipped bool

	visited, named bool
	depth          int   // its place on the path being walked, from 1
	index          int   // its place among the planned, from 1
	cause          *node // the blocker, however distant, that keeps it from being taken
}

type graph struct {
	Input
	nodes []*node // by id
	byID  map[string]*node
}

func newGraph(in Input) *graph {
	g := &graph{Input: in, byID: make(map[string]*node, len(in.Issues))}
	for i := range in.Issues {
		issue := &in.Issues[i]
		n := &node{Entry: Entry{IssueID: issue.ID, Title: issue.Title, Priority: issue.Priority}, issue: issue, stage: in.Stages[issue.ID]}
		n.epic = issue.IssueType == models.Epic
		inHand := n.stage.Active() || in.Busy[issue.ID] // an agent closes its issue before its work is saved
		n.finished = n.stage == models.StageDone || !inHand && (issue.Status == models.IssueClosed || issue.Status == models.IssuePinned)
		g.nodes, g.byID[issue.ID] = append(g.nodes, n), n
	}
	slices.SortFunc(g.nodes, func(a, b *node) int { return strings.Compare(a.IssueID, b.IssueID) })
	for _, n := range g.nodes {
		for _, ref := range n.issue.Dependencies {
			if parent := g.byID[ref.ID]; parent != nil && ref.DepType == models.ParentChild {
				n.parents, parent.children = append(n.parents, parent), append(parent.children, n)
			}
		}
	}
	g.reopenEpics()
	chosen := map[string]bool{}
	for _, id := range in.Selection.IssueIDs {
		chosen[id] = true
	}
	for _, n := range g.nodes {
		if n.finished {
			continue
		}
		line := n.lineage()
		n.selected = (len(chosen) == 0 || chosen[n.IssueID]) && g.selects(line)
		n.Reason = g.whyNot(line)
		n.skipped = n.Reason != ""
		g.link(line)
	}
	return g
}

// reopenEpics counts an epic as unfinished while work beneath it has yet to land.
// An older bd closes it as soon as an agent closes its last child.
func (g *graph) reopenEpics() {
	for _, n := range g.nodes {
		if n.finished || n.stage == "" && !g.Busy[n.IssueID] {
			continue
		}
		for _, ancestor := range n.lineage()[1:] {
			if ancestor.epic && ancestor.stage == "" && ancestor.issue.Status == models.IssueClosed {
				ancestor.finished = false
			}
		}
	}
}

// lineage returns n and then its ancestors, each once.
func (n *node) lineage() []*node {
	line := []*node{n}
	for i := 0; i < len(line); i++ {
		for _, parent := range line[i].parents {
			if !slices.Contains(line, parent) {
				line = append(line, parent)
			}
		}
	}
	return line
}

func (g *graph) selects(line []*node) bool {
	s := g.Selection
	return (s.Epic == "" || slices.Contains(line[1:], g.byID[s.Epic])) &&
		(s.Label == "" || slices.ContainsFunc(line[0].issue.Labels, func(label string) bool { return strings.EqualFold(label, s.Label) }))
}

// hasChildren counts the closed ones too, which the graph may lack.
func (n *node) hasChildren() bool {
	return len(n.children) > 0 || slices.ContainsFunc(n.issue.Dependents, func(ref models.IssueRef) bool { return ref.DepType == models.ParentChild })
}

// wanted reports whether the autopilot means to see an issue closed. An epic
// that it has added nothing to may be one that is kept open on purpose.
func (g *graph) wanted(n *node) bool {
	if !n.epic || n.finished {
		return n.selected
	}
	landed := func(child *node) bool { return child.stage == models.StageDone }
	return (n.selected || n.IssueID == g.Selection.Epic) && slices.ContainsFunc(n.children, landed)
}

// whyNot says why an issue is not to be taken, whatever becomes of its blockers.
func (g *graph) whyNot(line []*node) string {
	deferred := func(n *node) bool { return n.issue.Status == models.IssueDeferred || n.issue.DeferUntil.After(g.Now) }
	switch n, issue := line[0], line[0].issue; {
	case n.stage.Active():
		return ""
	case n.stage == models.StageSetAside:
		return "it was set aside"
	case n.epic && !n.hasChildren():
		return "it is an epic with no children"
	case slices.Contains(models.NotWork, issue.IssueType):
		return "it is no work item"
	case !n.selected && !n.epic: // closing an epic launches nothing
		return "it is not selected"
	case slices.ContainsFunc(line, deferred):
		return "it is deferred"
	case issue.Assignee != "":
		return "it is claimed by " + issue.Assignee
	case g.Busy[issue.ID]:
		return "another mission has it"
	case n.epic && (issue.Status == models.IssueInProgress || issue.Status == models.IssueClosed):
		return ""
	case issue.Status != models.IssueOpen:
		return "its status is " + issue.Status
	case !issue.Ready && !issue.Blocked:
		return "bd does not count it as ready"
	}
	return ""
}

// link finds an issue's blockers: its own, its ancestors', and its children.
func (g *graph) link(line []*node) {
	n := line[0]
	addChildren := func(of *node) {
		for _, child := range of.children {
			if child != n {
				n.Blockers = append(n.Blockers, child.IssueID)
			}
		}
	}
	addChildren(n)
	for _, holder := range line {
		for _, ref := range holder.issue.Dependencies {
			switch target := g.byID[ref.ID]; {
			case holder.finished:
			case ref.DepType == "blocks" || ref.DepType == "conditional-blocks":
				n.Blockers = append(n.Blockers, ref.ID)
			case ref.DepType == "waits-for" && target != nil && !n.issue.Ready: // bd may ask for just one child
				addChildren(target)
			}
		}
	}
	slices.Sort(n.Blockers)
	n.Blockers = slices.Compact(n.Blockers)
	for _, id := range n.Blockers {
		if blocker := g.byID[id]; blocker != nil && !blocker.finished {
			n.waitsFor = append(n.waitsFor, blocker)
		}
	}
}
