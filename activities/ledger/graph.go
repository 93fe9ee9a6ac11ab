package ledger

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"time"

	"bdx/config"
	"bdx/models"
)

const maxProblems = 20

// graph is a ledger's records, by id. Whatever the source, it alone decides
// what is ready and what is blocked.
type graph struct {
	records  map[string]*record
	problems []string
	faults   int
	// shallow is set for bd before 1.0.5, where a block reaches an issue's
	// children but not theirs.
	shallow bool
}

func newGraph() *graph { return &graph{records: map[string]*record{}} }

// add keeps the latest record of each id, as a merged export can hold several.
func (g *graph) add(r *record) {
	r.normalize()
	if old := g.records[r.ID]; old == nil || !parseTime(r.UpdatedAt).Before(parseTime(old.UpdatedAt)) {
		g.records[r.ID] = r
	}
}

func (g *graph) report(line int, err error) {
	if g.faults++; g.faults <= maxProblems {
		g.problems = append(g.problems, fmt.Sprintf("line %d: %v", line, err))
	}
}

// snapshot leaves out deleted issues and, as bd list does, ephemeral ones.
func (g *graph) snapshot(now time.Time, scrubber *config.Scrubber) *Snapshot {
	maps.DeleteFunc(g.records, func(_ string, r *record) bool { return r.Status == "tombstone" })
	held := g.held()
	snapshot := &Snapshot{ProblemCount: g.faults, Entries: make([]Entry, 0, len(g.records))}
	for _, problem := range g.problems {
		snapshot.Problems = append(snapshot.Problems, scrubber.Redact(problem))
	}
	dependents := map[string][]models.IssueRef{}
	for _, id := range slices.Sorted(maps.Keys(g.records)) {
		r := g.records[id]
		if r.Ephemeral {
			continue
		}
		issue := r.issue(scrubber)
		issue.Blocked = held[id] && g.hasBlocker(r, held)
		issue.Ready = r.Status == models.IssueOpen && !held[id] && !r.Pinned && !slices.Contains(models.NotWork, r.IssueType) && !g.deferred(r, now)
		if due := issue.DeferUntil; due.After(now) {
			snapshot.expireBy(due)
		}
		for _, ref := range issue.Dependencies {
			dependents[ref.ID] = append(dependents[ref.ID], models.IssueRef{ID: issue.ID, DepType: ref.DepType})
		}
		snapshot.Entries = append(snapshot.Entries, Entry{issue, r.history(issue, scrubber)})
	}
	for i := range snapshot.Entries {
		issue := &snapshot.Entries[i].Issue
		issue.Dependents = append(issue.Dependents, dependents[issue.ID]...)
		issue.DependentCount = len(issue.Dependents)
	}
	return snapshot
}

func (s *Snapshot) expireBy(t time.Time) {
	if s.Expires.IsZero() || t.Before(s.Expires) {
		s.Expires = t
	}
}

// held returns the issues that wait on others, themselves or through a parent.
func (g *graph) held() map[string]bool {
	children := map[string][]*record{}
	for _, r := range g.records {
		for _, e := range r.Dependencies {
			if e.Type == models.ParentChild {
				children[e.Target] = append(children[e.Target], r)
			}
		}
	}
	holds := func(e edge) bool {
		switch e.Type {
		case "blocks", "conditional-blocks":
			return unfinished(g.records[e.Target])
		case "waits-for":
			closed := func(r *record) bool { return r.Status == models.IssueClosed }
			satisfied := bytes.Contains(e.Metadata, []byte("any-children")) && slices.ContainsFunc(children[e.Target], closed)
			return !satisfied && slices.ContainsFunc(children[e.Target], unfinished)
		}
		return false
	}
	blocked := map[string]bool{}
	var parents []string
	for id, r := range g.records {
		if unfinished(r) && slices.ContainsFunc(r.Dependencies, holds) {
			blocked[id], parents = true, append(parents, id)
		}
	}
	for i := 0; i < len(parents); i++ {
		for _, child := range children[parents[i]] {
			if unfinished(child) && !blocked[child.ID] {
				blocked[child.ID] = true
				if !g.shallow {
					parents = append(parents, child.ID)
				}
			}
		}
	}
	return blocked
}

// hasBlocker reports whether bd blocked can name what holds an issue. An older
// bd cannot if it waits for the children of a closed issue, and leaves it out.
func (g *graph) hasBlocker(r *record, held map[string]bool) bool {
	return !g.shallow || slices.ContainsFunc(r.Dependencies, func(e edge) bool {
		switch e.Type {
		case "blocks", "conditional-blocks", "waits-for":
			return unfinished(g.records[e.Target])
		}
		return e.Type == models.ParentChild && held[e.Target]
	})
}

// deferred reports whether the issue or a parent is put off past now.
func (g *graph) deferred(r *record, now time.Time) bool {
	later := func(r *record) bool { return r != nil && r.DeferUntil != "" && parseTime(r.DeferUntil).After(now) }
	return later(r) || slices.ContainsFunc(r.Dependencies, func(e edge) bool {
		return e.Type == models.ParentChild && later(g.records[e.Target])
	})
}

func unfinished(r *record) bool {
	return r != nil && r.Status != models.IssueClosed && r.Status != models.IssuePinned
}
