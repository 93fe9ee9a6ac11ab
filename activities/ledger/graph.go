package ledger

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"bdx/config"
	"bdx/models"
)

const (
	maxProblems = 20
	// customStatusKey is the setting that holds a ledger's own statuses.
	customStatusKey = "status.custom"
)

// graph is a ledger's issues and their links. Whatever the source, it alone
// decides what is ready and what is blocked.
type graph struct {
	scrubber *config.Scrubber
	vertices []*vertex // in the order that they were read
	byID     map[string]*vertex
	problems []string
	faults   int
	// customStatuses is the value of customStatusKey, such as "triaged:active,qa:wip".
	customStatuses string
	// shallow is set for bd before 1.0.5, where a block reaches an issue's
	// children but not theirs.
	shallow bool
}

// vertex is an issue's place in one graph.
type vertex struct {
	*sketch
	record   func() *Record
	scrubber *config.Scrubber

	children   []*vertex
	dependents []models.IssueRef
	held       bool // it waits on others, itself or through a parent
}

// newGraph makes room for size issues.
func newGraph(scrubber *config.Scrubber, size int) *graph {
	return &graph{scrubber: scrubber, vertices: make([]*vertex, 0, size), byID: make(map[string]*vertex, size)}
}

// add keeps the latest record of each id, as a merged export can hold several.
func (g *graph) add(s *sketch, load func() *Record) {
	switch v := g.byID[s.id]; {
	case v == nil:
		v = &vertex{sketch: s, record: load, scrubber: g.scrubber}
		g.vertices, g.byID[s.id] = append(g.vertices, v), v
	case !s.updated.Before(v.updated):
		v.sketch, v.record = s, load
	}
}

func (g *graph) addRecord(r *Record) { g.add(newSketch(r, g.scrubber), func() *Record { return r }) }

func (g *graph) report(line int, err error) {
	if g.faults++; g.faults <= maxProblems {
		g.problems = append(g.problems, g.scrubber.Redact(fmt.Sprintf("line %d: %v", line, err)))
	}
}

// snapshot leaves out deleted issues and, as bd list does, ephemeral ones.
func (g *graph) snapshot(now time.Time) *Snapshot {
	g.connect()
	g.hold()
	takeable := g.takeableStatuses()
	snapshot := &Snapshot{Problems: g.problems, ProblemCount: g.faults, Entries: make([]Entry, 0, len(g.vertices))}
	for _, v := range g.vertices {
		if v.ephemeral {
			continue
		}
		if v.deferUntil.After(now) {
			snapshot.expireBy(v.deferUntil)
		}
		slices.SortStableFunc(v.dependents, byID)
		snapshot.Entries = append(snapshot.Entries, Entry{
			ID: v.id, Status: v.status, LastActivity: v.lastEvent, vertex: v,
			Ready:   slices.Contains(takeable, v.status) && v.work && !v.held && !g.deferred(v, now),
			Blocked: v.held && g.hasBlocker(v),
		})
	}
	return snapshot
}

func (s *Snapshot) expireBy(t time.Time) {
	if s.Expires.IsZero() || t.Before(s.Expires) {
		s.Expires = t
	}
}

// connect drops deleted issues, and tells each of the rest what links to it.
func (g *graph) connect() {
	g.vertices = slices.DeleteFunc(g.vertices, func(v *vertex) bool {
		if v.status == "tombstone" {
			delete(g.byID, v.id)
			return true
		}
		return false
	})
	for _, v := range g.vertices {
		for _, l := range v.links {
			target := g.byID[l.target]
			if target != nil && l.kind == models.ParentChild {
				target.children = append(target.children, v)
			}
			if target != nil && !v.ephemeral {
				target.dependents = append(target.dependents, models.IssueRef{ID: v.id, DepType: l.kind})
			}
		}
	}
}

// hold marks the issues that wait on others, and then their descendants.
func (g *graph) hold() {
	var parents []*vertex
	for _, v := range g.vertices {
		if v.held = unfinished(v) && slices.ContainsFunc(v.links, g.holds); v.held {
			parents = append(parents, v)
		}
	}
	for i := 0; i < len(parents); i++ {
		for _, child := range parents[i].children {
			if unfinished(child) && !child.held {
				child.held = true
				if !g.shallow {
					parents = append(parents, child)
				}
			}
		}
	}
}

func (g *graph) holds(l link) bool {
	switch target := g.byID[l.target]; {
	case l.kind == "blocks" || l.kind == "conditional-blocks":
		return unfinished(target)
	case l.kind == "waits-for" && target != nil:
		closed := func(v *vertex) bool { return v.status == models.IssueClosed }
		satisfied := l.anyChild && slices.ContainsFunc(target.children, closed)
		return !satisfied && slices.ContainsFunc(target.children, unfinished)
	}
	return false
}

// hasBlocker reports whether bd blocked can name what holds an issue. An older
// bd cannot if it waits for the children of a closed issue, and leaves it out.
func (g *graph) hasBlocker(v *vertex) bool {
	return !g.shallow || slices.ContainsFunc(v.links, func(l link) bool {
		target := g.byID[l.target]
		switch l.kind {
		case "blocks", "conditional-blocks", "waits-for":
			return unfinished(target)
		}
		return l.kind == models.ParentChild && target != nil && target.held
	})
}

// deferred reports whether the issue or a parent is put off past now.
func (g *graph) deferred(v *vertex, now time.Time) bool {
	later := func(v *vertex) bool { return v != nil && v.deferUntil.After(now) }
	return later(v) || slices.ContainsFunc(v.links, func(l link) bool { return l.kind == models.ParentChild && later(g.byID[l.target]) })
}

// takeableStatuses returns open, and the custom statuses that bd classes with it.
func (g *graph) takeableStatuses() []string {
	statuses := []string{models.IssueOpen}
	for status := range strings.SplitSeq(g.customStatuses, ",") {
		if name, active := strings.CutSuffix(strings.TrimSpace(status), ":active"); active {
			statuses = append(statuses, name)
		}
	}
	return statuses
}

func unfinished(v *vertex) bool {
	return v != nil && v.status != models.IssueClosed && v.status != models.IssuePinned
}
