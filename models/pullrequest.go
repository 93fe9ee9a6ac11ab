package models

import "time"

// PullRequestWorkflow sees one pull request through. Its id is the row's.
const PullRequestWorkflow = "PullRequest"

// Landing says how bdx lands a mission's work. Where it is set, the agent is
// told to leave the issue open, and bdx closes it on landing.
type Landing string

// The ways of landing.
const (
	// LandByPullRequest proposes the work after every run that succeeds.
	LandByPullRequest Landing = "pull_request"
	// LandByAutopilot leaves it to autopilot to merge or propose the work.
	LandByAutopilot Landing = "autopilot"
)

// Proposes reports whether bdx opens a pull request for a request's work, given
// its mapped repository, if any, and whether its project has opted in.
func (p ProviderInfo) Proposes(req Request, repo *Repository, optedIn bool) bool {
	return p.Local && req.Implements() && (optedIn || repo != nil && repo.AutoCreatePR)
}

// PRState is how a pull request stands.
type PRState string

// The states. A closed pull request may yet be reopened; a merged one is final.
const (
	PROpening PRState = "opening" // the host does not have it yet
	PROpen    PRState = "open"
	PRMerged  PRState = "merged"
	PRClosed  PRState = "closed" // without being merged
)

// Ended reports whether the pull request was merged or closed.
func (s PRState) Ended() bool { return s == PRMerged || s == PRClosed }

// Words names the state for people.
func (s PRState) Words() string {
	if s == PRClosed {
		return "closed unmerged"
	}
	return string(s)
}

// PullRequest is a mission's work on its way through a code host. Work that
// comes after one has ended gets another.
type PullRequest struct {
	ID        string
	MissionID string
	State     PRState

	// These say where it is. They are empty while it is opening.
	Host   string // github, gitlab or bitbucket
	Repo   string // the repository's path, in lower case
	RepoID string // the host's id of the repository, which survives a rename
	Number int
	URL    string

	// Branch is the branch on the host, and Commit what should be on it. Both
	// are empty where a remote provider does the pushing.
	Branch string
	Commit string `gorm:"column:head_commit"`
	// Pushed is the last commit that bdx pushed, and Theirs the last that it
	// found someone else to have pushed, which no push may drop.
	Pushed string
	Theirs string

	// Feedback is what stood against it when the host was last asked. It is read
	// only for missions that autopilot lands.
	Feedback []Feedback `gorm:"serializer:json"`

	// Problem says why the last Failures attempts in a row have failed.
	Problem  string
	Failures int
	// DueAt is when it next needs its workflow; nil once it has ended and its
	// issue has been seen to.
	DueAt *time.Time

	CreatedAt time.Time
}

// Unpushed reports whether the host lacks some of the work.
func (p *PullRequest) Unpushed() bool { return p.Commit != p.Pushed }

// Settled reports whether it has ended, and its issue has been seen to.
func (p *PullRequest) Settled() bool { return p.DueAt == nil }

// Wake makes it due at once.
func (p *PullRequest) Wake() { p.DueAt = new(Now()) }

// Learn takes a state that the host reports, unless it is merged already.
func (p *PullRequest) Learn(state PRState) {
	if p.State != PRMerged {
		p.State = state
	}
}

// FeedbackKind says what a piece of feedback is.
type FeedbackKind string

// The kinds of feedback.
const (
	FailedCheck   FeedbackKind = "failed_check"   // on the head commit
	ReviewComment FeedbackKind = "review_comment" // by someone with write access
)

// MaxFeedback bounds the text of one piece of feedback, in characters.
const MaxFeedback = 4000

// Feedback is one thing to put right in a pull request. Its text is scrubbed,
// but comes from outside: quote it as data.
type Feedback struct {
	// ID is the same each time it is read. A check has one for each commit.
	ID   string       `json:"id"`
	Kind FeedbackKind `json:"kind"`
	// From is the check's name, or the comment's author.
	From string `json:"from"`
	// Path and Line place a comment on the code, if it is.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	Text string `json:"text,omitempty"`
	URL  string `json:"url,omitempty"`
}

// PullRequestEvent is what a code host's webhook says of a pull request.
type PullRequestEvent struct {
	Host, Repo, RepoID string
	Number             int
	// State is "" if the event says only that there is something new to read.
	State PRState
}
