package models

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Operation is what a dispatch request asks an agent to do.
type Operation string

// The operations.
const (
	OpFile    Operation = "file"
	OpTackle  Operation = "tackle"
	OpComment Operation = "comment"
	OpDiscuss Operation = "discuss"
)

// Intent is the aim of a discussion.
type Intent string

// The intents.
const (
	IntentDiscuss   Intent = "discuss"
	IntentElaborate Intent = "elaborate"
	IntentClose     Intent = "close"
)

// Limits on a request's text, in characters after trimming.
const (
	MaxTitle   = 200
	MaxNotes   = 8000
	MaxMessage = 4000
	MaxLabels  = 8
)

var (
	// IssueTypes are the types that File accepts.
	IssueTypes = []string{"bug", "feature", "task", "epic", "chore"}
	// Destinations are the statuses that a Tackle may aim for.
	Destinations = []string{IssueOpen, IssueInProgress, IssueBlocked, IssueDeferred, IssueClosed}
	// FileStatuses are the statuses that File may give a new issue.
	FileStatuses = append(slices.Clone(Destinations), IssuePinned, IssueHooked)

	keyPattern   = regexp.MustCompile(`^[A-Za-z0-9._:-]{8,128}$`)
	labelPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._/-]{0,63}$`)
	issuePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*(\.[A-Za-z0-9_-]+)*$`)
)

// Request is the body of a dispatch, exactly as the API takes it.
type Request struct {
	Operation      Operation `json:"operation"`
	IdempotencyKey string    `json:"idempotency_key"`

	IssueID           string `json:"issue_id,omitempty"`           // all but file
	DestinationStatus string `json:"destination_status,omitempty"` // tackle
	Text              string `json:"text,omitempty"`               // comment
	Intent            Intent `json:"intent,omitempty"`             // discuss
	Message           string `json:"message,omitempty"`            // discuss

	// The rest belong to file.
	Notes     string   `json:"notes,omitempty"`
	Title     string   `json:"title,omitempty"`
	IssueType string   `json:"issue_type,omitempty"`
	Priority  *int     `json:"priority,omitempty"`
	Labels    []string `json:"labels,omitempty"`
	Status    string   `json:"status,omitempty"`
}

// MapText replaces each free-text field with f of it.
func (r *Request) MapText(f func(string) string) {
	for _, text := range []*string{&r.Text, &r.Message, &r.Notes, &r.Title} {
		*text = f(*text)
	}
}

// Normalize trims the request, so that equal requests compare equal, and
// returns a BadRequest error naming the first field that is wrong.
func (r *Request) Normalize() error {
	r.MapText(strings.TrimSpace)
	if len(r.Labels) == 0 {
		r.Labels = nil
	}
	if err := cmp.Or(
		oneOf("operation", r.Operation, OpFile, OpTackle, OpComment, OpDiscuss),
		CheckKey(r.IdempotencyKey),
		r.checkForeignFields(),
	); err != nil {
		return err
	}
	switch r.Operation {
	case OpTackle:
		return cmp.Or(CheckIssueID(r.IssueID), optional("destination_status", r.DestinationStatus, Destinations))
	case OpComment:
		return cmp.Or(CheckIssueID(r.IssueID), CheckText("text", r.Text, 1, MaxNotes))
	case OpDiscuss:
		return cmp.Or(
			CheckIssueID(r.IssueID),
			oneOf("intent", r.Intent, IntentDiscuss, IntentElaborate, IntentClose),
			CheckText("message", r.Message, 0, MaxMessage),
		)
	default:
		return r.normalizeFile()
	}
}

func (r *Request) normalizeFile() error {
	if r.Status == IssueOpen { // what bd create gives anyway
		r.Status = ""
	}
	if r.Priority != nil && (*r.Priority < 0 || *r.Priority > 4) {
		return Errorf(BadRequest, "priority must be a whole number from 0 to 4")
	}
	if len(r.Labels) > MaxLabels {
		return Errorf(BadRequest, "labels may hold at most %d labels", MaxLabels)
	}
	for i, label := range r.Labels {
		if !labelPattern.MatchString(label) {
			return Errorf(BadRequest, "labels[%d] must be 1 to 64 letters, digits or . _ / -, starting with a letter or digit", i)
		}
	}
	return cmp.Or(
		CheckText("notes", r.Notes, 1, MaxNotes),
		CheckText("title", r.Title, 0, MaxTitle),
		optional("issue_type", r.IssueType, IssueTypes),
		optional("status", r.Status, FileStatuses),
	)
}

// checkForeignFields refuses a field that belongs to another operation.
func (r *Request) checkForeignFields() error {
	file, discuss := r.Operation == OpFile, r.Operation == OpDiscuss
	for _, f := range []struct {
		name         string
		set, allowed bool
	}{
		{"issue_id", r.IssueID != "", !file},
		{"destination_status", r.DestinationStatus != "", r.Operation == OpTackle},
		{"text", r.Text != "", r.Operation == OpComment},
		{"intent", r.Intent != "", discuss},
		{"message", r.Message != "", discuss},
		{"notes", r.Notes != "", file},
		{"title", r.Title != "", file},
		{"issue_type", r.IssueType != "", file},
		{"priority", r.Priority != nil, file},
		{"labels", r.Labels != nil, file},
		{"status", r.Status != "", file},
	} {
		if f.set && !f.allowed {
			return Errorf(BadRequest, "%s is not a field of a %s request", f.name, r.Operation)
		}
	}
	return nil
}

// Implements reports whether the request asks for code: a Tackle that is not
// merely moving the issue to another status.
func (r Request) Implements() bool {
	return r.Operation == OpTackle && (r.DestinationStatus == "" || r.DestinationStatus == IssueInProgress)
}

// CheckKey validates an idempotency key.
func CheckKey(key string) error {
	if !keyPattern.MatchString(key) {
		return Errorf(BadRequest, "idempotency_key must be 8 to 128 letters, digits or . _ : -")
	}
	return nil
}

// CheckIssueID validates an issue id. One that passes is safe as a command's
// argument and as a file name.
func CheckIssueID(id string) error {
	if len(id) > 255 || !issuePattern.MatchString(id) {
		return Errorf(BadRequest, "issue_id must be an issue's id, such as app-4f2 or app-4f2.1")
	}
	return nil
}

// CheckText validates the length of a free-text field, in characters.
func CheckText(field, text string, least, most int) error {
	switch n := utf8.RuneCountInString(text); {
	case n < least:
		return Errorf(BadRequest, "%s must not be empty", field)
	case n > most:
		return Errorf(BadRequest, "%s has %d characters; the limit is %d", field, n, most)
	case strings.ContainsRune(text, 0):
		return Errorf(BadRequest, "%s must not contain a NUL character", field)
	}
	return nil
}

func oneOf[T ~string](field string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return Errorf(BadRequest, "%s must be one of %s", field, strings.Join(names, ", "))
}

func optional(field, value string, allowed []string) error {
	if value == "" {
		return nil
	}
	return oneOf(field, value, allowed...)
}
