package models

import (
	"fmt"
	"strings"
	"time"
)

// Record is the public face of a mission. It never holds the request's text,
// its idempotency key or a run id.
type Record struct {
	ID        string    `json:"id"`
	ProjectID string    `json:"project_id"`
	Operation Operation `json:"operation"`
	Intent    Intent    `json:"intent,omitempty"`
	IssueID   string    `json:"issue_id,omitempty"`
	Provider  string    `json:"provider,omitempty"`
	RetryOf   string    `json:"retry_of,omitempty"`
	// Machine is where a local agent's clone and keeper are, in a cluster.
	Machine string `json:"machine,omitempty"`

	Status    Status    `json:"status"`
	Attention Attention `json:"attention,omitempty"`
	// WaitReason says in words why a live mission is not getting on.
	WaitReason string `json:"wait_reason,omitempty"`
	// CancelRequested is set from a cancel's acceptance until it takes effect
	// or turns out to be impossible.
	CancelRequested bool `json:"cancel_requested,omitempty"`
	// Dismissed is set once someone has set aside or retried the present
	// question, failure or stall.
	Dismissed bool `json:"dismissed,omitempty"`

	AgentID       string `json:"agent_id,omitempty"`
	AgentURL      string `json:"agent_url,omitempty"`
	ResultSummary string `json:"result_summary,omitempty"`
	DurationMS    *int64 `json:"duration_ms,omitempty"`
	GitPRURL      string `json:"git_pr_url,omitempty" gorm:"column:git_pr_url"`
	ErrorMessage  string `json:"error_message,omitempty"`

	Branch string `json:"branch,omitempty"` // where the work arrived
	// AutopilotID is set on a mission that an autopilot started.
	AutopilotID string `json:"autopilot_id,omitempty"`
	// Landing is set if bdx lands the work, and so closes the issue itself.
	Landing Landing `json:"landing,omitempty"`
	// PRState is how the latest pull request stands, and PRNote what is in its way.
	PRState PRState `json:"pr_state,omitempty" gorm:"column:pr_state"`
	PRNote  string  `json:"pr_note,omitempty" gorm:"column:pr_note"`
	// Usage is the sum over the mission's runs.
	Usage Usage `json:"usage,omitzero" gorm:"embedded"`
	// IssueStatus is the issue's status in the ledger after the last run, and
	// IssueNote what bdx did about it or left to do.
	IssueStatus string `json:"issue_status,omitempty"`
	IssueNote   string `json:"issue_note,omitempty"`

	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Mission is one dispatch request and its conversation. Its status is that of
// its latest run.
type Mission struct {
	Record

	Title          string // of the issue, or of what is being filed
	Actor          string
	IdempotencyKey string
	Request        Request `gorm:"serializer:json"`
	// Repository is the checkout that the first run was given, if any.
	Repository *Repository `gorm:"serializer:json"`

	// Base is the ref that a local agent starts from, if not the default branch.
	Base string

	// WrappingUp is set from a run's end until its issue has been seen to.
	WrappingUp bool
	// Adrift is set if the last run was given up while its agent may still be working.
	Adrift bool

	RunNumber int
	TurnSeq   int
	EventSeq  int64

	// Run is the latest run. Lists leave it empty.
	Run Run `gorm:"-"`
}

// Run is one stretch of agent work: the request itself, or a follow-up.
type Run struct {
	MissionID string `gorm:"primaryKey"`
	Number    int    `gorm:"primaryKey;autoIncrement:false"`

	Actor          string
	ActorRole      Role
	Text           string // a follow-up's text
	IdempotencyKey string // a follow-up's key, if it has one
	// Opened is set once the turn that asks for this run is written.
	Opened bool

	// Attempt counts launch claims. A run is claimed again only when the last
	// attempt provably started nothing, or stopped at a usage limit.
	Attempt int
	// UnsentSince is when launches began to find the provider unreachable.
	UnsentSince *time.Time
	ClaimedAt   *time.Time
	ClaimedBy   string // in a cluster, the process that is carrying out the claim
	ExternalID  string // the provider's id for the run
	Cursor      string // how far the provider's events are stored

	CancelledBy string
	CancelAt    *time.Time
	// StopReason is set when bdx itself stops the run, which then fails with it.
	StopReason string

	Usage Usage `gorm:"embedded"`

	// Counted is the part of Usage that the present attempt has reported, and
	// WorkedMS the time that the ended attempts took.
	Counted  Usage `gorm:"serializer:json"`
	WorkedMS int64
	// StoppedAt is when the last attempt ended. Unpriced is set if any ended
	// without reporting its cost.
	StoppedAt *time.Time
	Unpriced  bool
	// Earlier is what it had spent before the day of its latest attempt.
	Earlier Budget `gorm:"embedded;embeddedPrefix:earlier_"`
	// CapUSD is what the present attempt may spend, if its agent has a cap of its own.
	CapUSD float64 `gorm:"column:cap_usd"`
	// Parking is set while bdx stops the present attempt at a budget.
	Parking bool

	// Outcome and the fields after it are set when the run ends.
	Outcome   Status
	Attention Attention
	Error     string
	EndedAt   *time.Time

	CreatedAt time.Time
}

// Subject names the run to an approval.
func (r Run) Subject() string { return fmt.Sprintf("%s/%d", r.MissionID, r.Number) }

// IsMissionID reports whether id has the form of a mission's id.
func IsMissionID(id string) bool { return isID("dq", id) }

// NewMission returns a queued mission with its first run.
func NewMission(by Caller, projectID, provider string, req Request) *Mission {
	m := &Mission{
		Record: Record{
			ID:        NewID("dq"),
			ProjectID: projectID,
			Operation: req.Operation,
			Intent:    req.Intent,
			IssueID:   req.IssueID,
			Provider:  provider,
		},
		Actor:          by.Name,
		IdempotencyKey: req.IdempotencyKey,
		Request:        req,
	}
	m.queueRun(by)
	return m
}

// LedgerActor is the name under which the mission's agent writes to the ledger.
func (r Record) LedgerActor() string { return "bdx-" + r.ID[3:11] }

// Errand says what the mission does, such as "tackle shop-1".
func (r Record) Errand() string { return strings.TrimSpace(string(r.Operation) + " " + r.IssueID) }

// NeedsPerson reports whether the mission has a question, failure, stall or
// held-up pull request that nobody has dealt with.
func (r Record) NeedsPerson() bool {
	return !r.Dismissed && (r.Status == Failed || r.Attention == AttentionQuestion || r.Attention == AttentionStalled || r.PRNote != "")
}

// FollowUp queues a new run on a finished mission.
func (m *Mission) FollowUp(by Caller, text, key string) error {
	if !m.Status.Final() {
		return Errorf(Conflict, "mission %s is still %s; follow up when it has finished, or cancel it", m.ID, m.Status)
	}
	if m.AgentID == "" {
		return Errorf(Conflict, "mission %s never launched an agent; retry it instead", m.ID)
	}
	m.queueRun(by)
	m.Run.Text, m.Run.IdempotencyKey = text, key
	return nil
}

func (m *Mission) queueRun(by Caller) {
	m.RunNumber++
	m.Run = Run{MissionID: m.ID, Number: m.RunNumber, Actor: by.Name, ActorRole: by.Role, CreatedAt: Now()}
	m.Status, m.Attention, m.ErrorMessage, m.WrappingUp = Queued, "", "", false
}

// RequestCancel asks for the live run to be stopped. It reports false, and
// changes nothing, if the run is over or is being cancelled already.
func (m *Mission) RequestCancel(by string) bool {
	if m.Status.Final() || m.CancelRequested {
		return false
	}
	m.CancelRequested = true
	m.Run.CancelledBy, m.Run.CancelAt = by, new(Now())
	return true
}

// Stall marks a live run as stalled for the given reason; "" clears the mark.
func (m *Mission) Stall(reason string) {
	m.Attention, m.WaitReason = "", reason
	if reason != "" {
		m.Attention = AttentionStalled
	}
}

// Move takes the latest run to a live status, and clears any reason to wait.
func (m *Mission) Move(next Status) error {
	if next.Final() {
		return fmt.Errorf("mission %s: %s ends a run; use End", m.ID, next)
	}
	return m.move(next)
}

// End gives the latest run its final status.
func (m *Mission) End(outcome Status, attention Attention, errorMessage string) error {
	if !outcome.Final() {
		return fmt.Errorf("mission %s: %s does not end a run", m.ID, outcome)
	}
	if err := m.move(outcome); err != nil {
		return err
	}
	m.close(outcome, attention, errorMessage)
	return nil
}

// Withdraw ends a follow-up that started nothing, and puts the mission back as
// the previous run left it.
func (m *Mission) Withdraw(previous Run) error {
	if err := m.move(Failed); err != nil {
		return err
	}
	m.close(previous.Outcome, previous.Attention, previous.Error)
	return nil
}

func (m *Mission) move(next Status) error {
	if !m.Status.CanMove(next) {
		return fmt.Errorf("mission %s cannot go from %s to %s", m.ID, m.Status, next)
	}
	m.Status, m.Attention, m.WaitReason = next, "", ""
	return nil
}

func (m *Mission) close(outcome Status, attention Attention, errorMessage string) {
	m.Status, m.Attention, m.ErrorMessage, m.CancelRequested = outcome, attention, errorMessage, false
	m.WrappingUp = m.AgentID != ""
	m.Run.Outcome, m.Run.Attention, m.Run.Error, m.Run.EndedAt = outcome, attention, errorMessage, new(Now())
}

// Now is the current time as the store keeps it: UTC, to the microsecond.
func Now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
