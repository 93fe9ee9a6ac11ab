package ledger

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"bdx/config"
	"bdx/models"
)

// Record is an issue as bd prints it. The SQL source fills in the same shape.
type Record struct {
	Kind               string          `json:"_type,omitempty"`
	ID                 string          `json:"id"`
	Title              string          `json:"title,omitempty"`
	Description        string          `json:"description,omitempty"`
	Design             string          `json:"design,omitempty"`
	AcceptanceCriteria string          `json:"acceptance_criteria,omitempty"`
	Notes              string          `json:"notes,omitempty"`
	Status             string          `json:"status,omitempty"`
	Priority           int             `json:"priority"`
	IssueType          string          `json:"issue_type,omitempty"`
	Assignee           string          `json:"assignee,omitempty"`
	Owner              string          `json:"owner,omitempty"`
	CreatedBy          string          `json:"created_by,omitempty"`
	ExternalRef        string          `json:"external_ref,omitempty"`
	CloseReason        string          `json:"close_reason,omitempty"`
	Estimate           int             `json:"estimated_minutes,omitempty"`
	CreatedAt          string          `json:"created_at,omitempty"`
	UpdatedAt          string          `json:"updated_at,omitempty"`
	ClosedAt           string          `json:"closed_at,omitempty"`
	DueAt              string          `json:"due_at,omitempty"`
	DeferUntil         string          `json:"defer_until,omitempty"`
	Ephemeral          bool            `json:"ephemeral,omitempty"`
	Pinned             bool            `json:"pinned,omitempty"`
	Metadata           json.RawMessage `json:"metadata,omitempty"`
	Labels             []string        `json:"labels,omitempty"`
	Dependencies       []Edge          `json:"dependencies,omitempty"`
	Comments           []Comment       `json:"comments,omitempty"`
	CommentCount       int             `json:"comment_count,omitempty"`

	events []event // only SQL has them
}

// Edge is a link from a Record to the issue that it depends on.
type Edge struct {
	Target   string          `json:"depends_on_id,omitempty"`
	Type     string          `json:"type,omitempty"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
}

// Comment is a comment on a Record.
type Comment struct {
	ID        CommentID `json:"id"`
	Author    string    `json:"author,omitempty"`
	Text      string    `json:"text,omitempty"`
	CreatedAt string    `json:"created_at,omitempty"`
}

// CommentID is a number before bd 0.61, and a string since.
type CommentID string

// UnmarshalJSON takes either.
func (id *CommentID) UnmarshalJSON(data []byte) error {
	*id = CommentID(strings.Trim(string(data), `"`))
	return nil
}

type event struct{ kind, actor, at string }

// normalize gives each status and type one spelling, and bd's default to those
// left out.
func (r *Record) normalize() {
	word := func(s string) string { return strings.ToLower(strings.TrimSpace(s)) }
	r.ID = strings.TrimSpace(r.ID)
	r.Status = cmp.Or(word(r.Status), models.IssueOpen)
	r.IssueType = cmp.Or(word(r.IssueType), "task")
	for i := range r.Dependencies {
		e := &r.Dependencies[i]
		e.Target, e.Type = strings.TrimSpace(e.Target), cmp.Or(strings.ReplaceAll(word(e.Type), "_", "-"), "blocks")
	}
}

// checkTimes names a time that parseTime would drop.
func (r *Record) checkTimes() error {
	for _, field := range [][2]string{
		{"created_at", r.CreatedAt}, {"updated_at", r.UpdatedAt}, {"closed_at", r.ClosedAt}, {"due_at", r.DueAt}, {"defer_until", r.DeferUntil},
	} {
		if text := field[1]; text != "" && parseTime(text).IsZero() && !strings.HasPrefix(text, "0001") {
			return fmt.Errorf("%s is not a time like 2006-01-02T15:04:05Z, and was left out", field[0])
		}
	}
	return nil
}

// parseTime reads a time as JSON or SQL gives it, and returns zero for any other.
func parseTime(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil && t.UTC().Year() > 0 && t.UTC().Year() < 10000 {
			return t.UTC().Truncate(time.Microsecond)
		}
	}
	return time.Time{}
}

// issue converts the record, less what only the whole ledger can tell.
func (r *Record) issue(scrubber *config.Scrubber) models.Issue {
	clean := cleaner(scrubber)
	issue := models.Issue{
		ID: clean(r.ID), Title: clean(r.Title), Status: clean(r.Status), Priority: r.Priority, IssueType: clean(r.IssueType),
		Assignee: clean(r.Assignee), Owner: clean(r.Owner), CreatedBy: clean(r.CreatedBy),
		Description: clean(r.Description), AcceptanceCriteria: clean(r.AcceptanceCriteria), Design: clean(r.Design), Notes: clean(r.Notes),
		ExternalRef: clean(r.ExternalRef), CloseReason: clean(r.CloseReason), Estimate: r.Estimate,
		CreatedAt: parseTime(r.CreatedAt), UpdatedAt: parseTime(cmp.Or(r.UpdatedAt, r.CreatedAt)),
		ClosedAt: parseTime(r.ClosedAt), DueAt: parseTime(r.DueAt), DeferUntil: parseTime(r.DeferUntil),
		Labels: []string{}, Dependencies: []models.IssueRef{}, Dependents: []models.IssueRef{}, Comments: []models.Comment{},
		DependencyCount: len(r.Dependencies), CommentCount: len(r.Comments),
	}
	if metadata := clean(string(r.Metadata)); len(metadata) > len("{}") && metadata[0] == '{' && json.Valid([]byte(metadata)) {
		issue.Metadata = json.RawMessage(metadata)
	}
	for _, label := range slices.Compact(slices.Sorted(slices.Values(r.Labels))) {
		issue.Labels = append(issue.Labels, clean(label))
	}
	for _, e := range r.Dependencies {
		issue.Dependencies = append(issue.Dependencies, models.IssueRef{ID: clean(e.Target), DepType: clean(e.Type)})
	}
	slices.SortStableFunc(issue.Dependencies, byID)
	for _, c := range r.Comments {
		issue.Comments = append(issue.Comments,
			models.Comment{ID: clean(string(c.ID)), Author: clean(c.Author), Text: clean(c.Text), CreatedAt: parseTime(c.CreatedAt)})
	}
	slices.SortStableFunc(issue.Comments, func(a, b models.Comment) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return issue
}

// cleaner removes held secrets, and NUL, which SQL text cannot hold.
func cleaner(scrubber *config.Scrubber) func(string) string {
	return func(text string) string { return scrubber.Redact(strings.ReplaceAll(text, "\x00", "")) }
}

// history returns the ledger's own events where there are any, and otherwise
// those that the issue's times imply. Comments leave no event of their own.
func (r *Record) history(issue models.Issue, scrubber *config.Scrubber) []models.IssueEvent {
	var events []models.IssueEvent
	add := func(kind, actor string, at time.Time) {
		if !at.IsZero() {
			events = append(events, models.IssueEvent{EventType: kind, Actor: actor, CreatedAt: at})
		}
	}
	clean := cleaner(scrubber)
	for _, e := range r.events {
		if e.kind != "commented" {
			add(clean(e.kind), clean(e.actor), parseTime(e.at))
		}
	}
	if len(events) == 0 {
		add("created", issue.CreatedBy, issue.CreatedAt)
		add("closed", "", issue.ClosedAt)
		if !slices.ContainsFunc(events, func(e models.IssueEvent) bool { return issue.UpdatedAt.Sub(e.CreatedAt) < time.Second }) {
			add("updated", "", issue.UpdatedAt)
		}
	}
	for _, c := range issue.Comments {
		add("commented", c.Author, c.CreatedAt)
	}
	slices.SortStableFunc(events, func(a, b models.IssueEvent) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return events
}
