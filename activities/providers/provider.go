// Package providers defines what bdx needs from something that runs agents.
// The adapters live beneath it, and each passes the suite in providertest.
package providers

import (
	"context"
	"errors"
	"time"

	"bdx/models"
)

// Provider starts agents and reports on them. Its methods must return in
// bounded time, and their errors must be safe to show. It keeps no state that
// a restart would lose: a Handle is all it gets to find a run again.
type Provider interface {
	// Info describes the provider. Capabilities are filled in by Describe.
	Info() models.ProviderInfo
	// Launch starts an agent. An error that wraps ErrNotSent or ErrRefused
	// promises that nothing started; after any other, one may have.
	Launch(ctx context.Context, job Job) (Handle, error)
	// Status reports on a run, or returns ErrUnknownRun.
	Status(ctx context.Context, h Handle) (Report, error)
}

// FollowUpper continues the conversation of job.Previous in a new run, with
// the same promises as Launch.
type FollowUpper interface {
	FollowUp(ctx context.Context, job Job) (Handle, error)
}

// Canceller asks a run to stop. The run has stopped only when Status says so.
// Repeating the call, or cancelling a finished run, is harmless.
type Canceller interface {
	Cancel(ctx context.Context, h Handle) error
}

// Adopter finds what an interrupted Launch or FollowUp of the same job
// started. ErrUnknownRun promises that it started nothing and never will;
// ErrUnsupported says that there is no telling.
type Adopter interface {
	Adopt(ctx context.Context, job Job) (Handle, error)
}

// Streamer delivers a run's events as they happen, starting after cursor ("" at
// first). Each batch comes with the cursor that resumes after it. Stream
// returns nil when Status has something new to say, as it does once the run is
// over and every event is delivered. It may also do so at any other time.
type Streamer interface {
	Stream(ctx context.Context, h Handle, cursor string, emit Emit) error
}

// Poller is a Streamer that returns as soon as it has delivered what there is,
// so that calls to it are paced like polls.
type Poller interface {
	PollsEvents()
}

// Negotiator is a Streamer that has live events only if its back end turns out
// to offer them.
type Negotiator interface {
	OffersEvents() bool
}

// Budgeted is a provider that must not be asked for Status more often than
// this, across all its runs.
type Budgeted interface {
	RequestsPerSecond() int
}

// Previewer says, for an approval, what Launch or FollowUp would run for the
// job besides its prompt. It must be quick, and ignore Key and ClaimedAt.
type Previewer interface {
	Preview(job Job) string
}

// Emit stores a batch of events together with the cursor that follows them.
type Emit func(events []models.Event, cursor string) error

// The errors that tell bdx what it may do next. Wrap them with the cause.
var (
	// ErrNotSent means that the request never left, so trying again is safe.
	ErrNotSent = errors.New("the provider is unreachable")
	// ErrRefused means that the provider said no, and started nothing.
	ErrRefused = errors.New("the provider refused")
	// ErrUnsupported means that this installation lacks an optional ability.
	ErrUnsupported = errors.New("the provider does not support this")
	// ErrUnknownRun means that the provider has no record of the run.
	ErrUnknownRun = errors.New("the provider does not know the run")
)

// Job is one run to start.
type Job struct {
	// Key is unique to this attempt at this run, and stays the same when the
	// attempt is repeated after a crash. It is made of letters, digits, _ and -.
	Key       string
	ClaimedAt time.Time // when the attempt began
	MissionID string
	Name      string // a short title, at most 100 characters
	Prompt    string

	// IssueID is the issue's id as the ledger spells it, if there is one, and
	// LedgerActor the name under which the agent is told to write there.
	IssueID     string
	LedgerActor string
	// TimeLimit is enforced by a local provider itself, which can leave out the
	// time that the machine sleeps. bdx enforces it on the others.
	TimeLimit time.Duration

	// CapUSD, unless 0, is what the run may spend, for a provider that CapsCost.
	CapUSD float64
	// Base is the ref that a local provider starts from, if not the default branch.
	Base string

	Project    models.Project
	Request    models.Request
	Repository *models.Repository // nil if the project is not mapped
	// Previous is the run to continue; zero for a launch.
	Previous Handle
}

// Handle identifies a run to its provider.
type Handle struct {
	AgentID  string
	AgentURL string
	// RunID may be empty until a Report supplies it.
	RunID string
}

// Report is the state of a run. bdx cleans and validates every field before
// it is stored.
type Report struct {
	// Status is Launched while the agent has yet to begin, then Running, then
	// final; or Queued if it stopped at a usage limit, to be followed up later.
	Status models.Status
	// ResumeAt is when that limit lifts, if the provider knows.
	ResumeAt time.Time
	// Stalled says why a live run needs looking at, while it does.
	Stalled string
	// Waiting takes the place of AttentionStalled when the back end itself holds
	// the run, for capacity or at a usage limit, and will go on unasked.
	Waiting models.Attention
	// SelfTimed is set if the back end enforces a time limit of its own, which
	// leaves such waits out.
	SelfTimed bool
	// RunID supplies the id that the Handle lacked.
	RunID string

	Summary    string
	Error      string
	DurationMS *int64
	PRURL      string
	IssueID    string // what a File run created
	// Question is set if the agent waits for an answer, marker or no marker.
	Question bool
	// Usage is what this run has consumed so far, without the runs before it.
	Usage models.Usage
	// Diff is the mission's work so far, if any has arrived on a branch.
	Diff *models.Diff
}

// Stopped reports whether the agent is no longer at work.
func (r Report) Stopped() bool { return r.Status.Final() || r.Status == models.Queued }
