package models

// Namespace is the embedded Temporal's. In a link to Temporal's UI it stands for the one in use.
const Namespace = "default"

// TaskQueue is the Temporal task queue of every bdx workflow.
const TaskQueue = "bdx"

// The mission workflow, whose id is the mission's, and its signals and query.
const (
	MissionWorkflow = "Mission"

	SignalCancel   = "cancel"
	SignalFollowUp = "follow-up"
	SignalWake     = "wake" // look at the rows again
	QueryStatus    = "status"
)

// The ids of a mission's two long activities. They are fixed, so that a
// restarted worker can fail the ones that its predecessor left behind.
const (
	RunActivityID    = "run"
	CancelActivityID = "cancel"
)

// The keyword search attributes of a mission's workflow.
const (
	SearchProject   = "BdxProject"
	SearchIssue     = "BdxIssue"
	SearchOperation = "BdxOperation"
)

// SearchAttributes lists the attributes that a namespace must have.
var SearchAttributes = []string{SearchProject, SearchIssue, SearchOperation}

// Signal is the payload of a mission's signals. bdx commits a row first and
// sends only Recorded. An operator sends nothing, or a follow-up's Text.
type Signal struct {
	Recorded bool   `json:"recorded,omitempty"`
	Text     string `json:"text,omitempty"`
}

// StatusReport answers the status query.
type StatusReport struct {
	Status          Status    `json:"status"`
	Attention       Attention `json:"attention,omitempty"`
	CancelRequested bool      `json:"cancel_requested,omitempty"`
	Run             int       `json:"run"`
}
