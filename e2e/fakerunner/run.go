package fakerunner

import (
	"cmp"
	"sync"
	"time"
)

// Repository is the checkout that a launch asks for.
type Repository struct {
	URL         string `json:"url"`
	StartingRef string `json:"starting_ref"`
}

// Result is what the runner reports of a run.
type Result struct {
	Status     string `json:"status"`
	Summary    string `json:"summary,omitempty"`
	Error      string `json:"error,omitempty"`
	PRURL      string `json:"pr_url,omitempty"`
	IssueID    string `json:"issue_id,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`
}

// Run is a launch or a follow-up. It is running until finished or cancelled.
type Run struct {
	AgentID string
	ID      string
	Prompt  string
	At      time.Time // when its request arrived

	// These come from the launch, and a follow-up inherits them.
	Name         string
	Repository   *Repository
	AutoCreatePR bool

	mu       sync.Mutex
	result   *Result
	polledAt time.Time
}

// Finish ends the run, as "succeeded" if the result has no status. A run that
// has ended already keeps its result.
func (r *Run) Finish(result Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.result == nil {
		result.Status = cmp.Or(result.Status, "succeeded")
		r.result = &result
	}
}

// Result returns what the runner says of the run now.
func (r *Run) Result() Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.result == nil {
		return Result{Status: "running"}
	}
	return *r.result
}

// Cancelled reports whether the run ended by being cancelled.
func (r *Run) Cancelled() bool { return r.Result().Status == "cancelled" }

// PolledAt returns when the run's status was last served, or the zero time.
func (r *Run) PolledAt() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.polledAt
}

func (r *Run) poll() Result {
	r.mu.Lock()
	r.polledAt = time.Now()
	r.mu.Unlock()
	return r.Result()
}
