package models

import "time"

// Speaker is who a turn is from.
type Speaker string

// The speakers.
const (
	FromOperator Speaker = "operator" // the request, and each follow-up
	FromAgent    Speaker = "agent"    // a run's summary or error, once per run
	FromSystem   Speaker = "system"   // something that bdx has to say
)

// MaxResult bounds a stored summary or error message, in characters.
const MaxResult = 4000

// Turn is one message of a mission's conversation.
type Turn struct {
	MissionID string    `json:"-" gorm:"primaryKey"`
	Seq       int       `json:"seq" gorm:"primaryKey;autoIncrement:false"`
	Role      Speaker   `json:"role"`
	Text      string    `json:"text"`
	RunID     string    `json:"run_id,omitempty"`
	Status    Status    `json:"status,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// EventType names a member of the event union.
type EventType string

// The event types.
const (
	EventUser      EventType = "user"
	EventAssistant EventType = "assistant"
	EventThinking  EventType = "thinking"
	EventToolCall  EventType = "tool_call"
	EventResult    EventType = "result"
	EventError     EventType = "error"
)

// The statuses of a tool_call event.
const (
	ToolRunning   = "running"
	ToolCompleted = "completed"
)

// Event is one item of a mission's stream. It never carries a tool's
// arguments or output.
type Event struct {
	// Seq orders a mission's events from 1. The store assigns it.
	Seq  int64     `json:"id,string"`
	Type EventType `json:"type"`

	Text       string `json:"text,omitempty"`        // user, assistant, thinking, result
	CallID     string `json:"call_id,omitempty"`     // tool_call
	Name       string `json:"name,omitempty"`        // tool_call
	Status     string `json:"status,omitempty"`      // tool_call, result
	DurationMS *int64 `json:"duration_ms,omitempty"` // result
	GitPRURL   string `json:"git_pr_url,omitempty"`  // result
	Message    string `json:"message,omitempty"`     // error
}
