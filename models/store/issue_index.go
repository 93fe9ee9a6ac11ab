package store

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"bdx/models"
	"bdx/models/store/search"
)

// issueIndex is a project's search index, and the revision it has reached.
type issueIndex struct {
	mu       sync.RWMutex
	index    search.Index
	revision int64
}

type issueRevision struct{ Revision, LastRemoval int64 }

// IndexIssues brings a project's search index up to date, which the next
// query would otherwise have to wait for.
func (s *Store) IndexIssues(ctx context.Context, projectID string) error {
	return s.withIndex(ctx, projectID, func(*search.Index) {})
}

// withIndex calls read with an index that has every committed change.
func (s *Store) withIndex(ctx context.Context, projectID string, read func(*search.Index)) error {
	r := s.Read(ctx)
	var latest issueRevision
	if err := r.db.Raw("SELECT revision, last_removal FROM issue_revisions WHERE project_id = ?", projectID).Scan(&latest).Error; err != nil {
		return err
	}
	entry, _ := s.indexes.LoadOrStore(projectID, &issueIndex{})
	x := entry.(*issueIndex)
	x.mu.RLock()
	behind := x.revision < latest.Revision
	x.mu.RUnlock()
	if behind {
		if err := x.catchUp(r, projectID, latest); err != nil {
			return err
		}
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	read(&x.index)
	return nil
}

func (x *issueIndex) catchUp(r Reader, projectID string, latest issueRevision) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.revision >= latest.Revision {
		return nil
	}
	since := x.revision
	if x.index.Worn() {
		since = 0
	}
	changed, err := find[indexedIssue](r.db.Table("issues").Select(indexedColumns).Where("project_id = ? AND revision > ?", projectID, since))
	if err != nil {
		return err
	}
	if since == 0 {
		x.index = search.Index{}
	} else if latest.LastRemoval > since {
		var ids []string
		if err := r.db.Table("issues").Where("project_id = ?", projectID).Pluck("id", &ids).Error; err != nil {
			return err
		}
		x.index.Retain(ids)
	}
	x.index.Put(mapped(changed, indexedIssue.doc))
	x.revision = latest.Revision
	return nil
}

const indexedColumns = "id, title, description, status, priority, issue_type, assignee, labels, updated_at, closed_at, ready, blocked"

type indexedIssue struct {
	ID, Title, Description, Status, IssueType, Assignee string

	Priority            int
	Labels              []string `gorm:"serializer:json"`
	UpdatedAt, ClosedAt time.Time
	Ready, Blocked      bool
}

func (i indexedIssue) doc() search.Doc {
	rank, changed := i.Priority, i.UpdatedAt
	if i.Status == models.IssueClosed { // these come last, the latest closed first
		rank = math.MaxInt
		if !i.ClosedAt.IsZero() {
			changed = i.ClosedAt
		}
	}
	return search.Doc{
		ID:       i.ID,
		Group:    i.Status,
		Priority: rank,
		Updated:  changed.UnixMicro(),
		Text:     strings.Join(append([]string{i.ID, i.Title, i.Description}, i.Labels...), " "),
		Tags: slices.Concat(tags("type", i.IssueType), tags("priority", i.Priority), tags("assignee", i.Assignee),
			tags("label", i.Labels...), tags("ready", i.Ready), tags("blocked", i.Blocked)),
	}
}

func indexQuery(f models.IssueFilter, w models.Window) search.Query {
	q := search.Query{Text: f.Text, Offset: w.Offset, Limit: w.Limit, Group: func(status string) bool {
		if len(f.Statuses) > 0 {
			return slices.Contains(f.Statuses, status)
		}
		return f.IncludeClosed || status != models.IssueClosed
	}}
	need := func(wanted bool, anyOf []string) {
		if wanted {
			q.Tags = append(q.Tags, anyOf)
		}
	}
	need(len(f.Types) > 0, tags("type", f.Types...))
	need(len(f.Priorities) > 0, tags("priority", f.Priorities...))
	need(f.Assignee != "", tags("assignee", f.Assignee))
	need(f.Ready, tags("ready", true))
	need(f.Blocked, tags("blocked", true))
	for _, label := range f.Labels {
		need(true, tags("label", label))
	}
	return q
}

func tags[T any](field string, values ...T) []string {
	return mapped(values, func(v T) string { return field + "=" + strings.ToLower(fmt.Sprint(v)) })
}

func mapped[T, U any](in []T, f func(T) U) []U {
	out := make([]U, len(in))
	for i, v := range in {
		out[i] = f(v)
	}
	return out
}
