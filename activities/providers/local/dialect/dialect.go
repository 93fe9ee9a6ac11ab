// Package dialect reads what each agent program prints: one JSON event a line.
package dialect

import (
	"time"

	"bdx/models"
)

// Reader takes one line of output into the transcript, and returns the events
// that it holds. A line that it does not understand changes nothing.
type Reader func(t *Transcript, line []byte) []models.Event

// Transcript is what a run's output has said so far.
type Transcript struct {
	// Session is the agent's name for the conversation, by which it resumes.
	Session string
	// Answer is the agent's latest message.
	Answer string
	// Usage holds the figures that cover this run alone, and Total those that
	// count from the start of the session.
	Usage, Total models.Usage
	// SoFar is what the run is known to have used before its final event.
	SoFar models.Usage
	// Ending is nil until the final event, and again if the agent carries on.
	Ending *Ending

	resetsAt time.Time               // a usage limit's end, where it came as a timestamp
	counted  map[string]models.Usage // what SoFar has of each message
	tools    map[string]string       // the names of the running tool calls
}

// Ending is how an agent says that its run went.
type Ending struct {
	// Failure is empty if all went well.
	Failure string
	// Limited is set if the failure is a usage limit.
	Limited bool
}

// Spent returns what this run consumed, given the session's total before it.
func (t *Transcript) Spent(before models.Usage) models.Usage {
	return t.Usage.Plus(models.Usage{
		InputTokens:  growth(before.InputTokens, t.Total.InputTokens),
		OutputTokens: growth(before.OutputTokens, t.Total.OutputTokens),
		CostUSD:      growth(before.CostUSD, t.Total.CostUSD),
	})
}

// growth takes a total that has fallen for one that began again.
func growth[T int64 | float64](before, now *T) *T {
	if before == nil || now == nil || *now < *before {
		return now
	}
	return new(*now - *before)
}

// count takes in a message's usage, which comes again with each of its parts.
func (t *Transcript) count(messageID string, u models.Usage) {
	if t.counted == nil {
		t.counted = map[string]models.Usage{}
	}
	more := u.Beyond(t.counted[messageID])
	t.SoFar, t.counted[messageID] = t.SoFar.Plus(more), t.counted[messageID].Plus(more)
}

func (t *Transcript) say(text string) models.Event {
	t.Answer, t.Ending = text, nil
	return models.Event{Type: models.EventAssistant, Text: text}
}

func (t *Transcript) fail(message string) {
	t.Ending = &Ending{Failure: message, Limited: limitWords.MatchString(message)}
}

func thought(text string) models.Event {
	return models.Event{Type: models.EventThinking, Text: text}
}

func trouble(message string) models.Event {
	return models.Event{Type: models.EventError, Message: message}
}

func (t *Transcript) startTool(id, name string) models.Event {
	if t.tools == nil {
		t.tools = map[string]string{}
	}
	t.tools[id] = name
	return models.Event{Type: models.EventToolCall, CallID: id, Name: name, Status: models.ToolRunning}
}

func (t *Transcript) endTool(id string) models.Event {
	defer delete(t.tools, id)
	return models.Event{Type: models.EventToolCall, CallID: id, Name: t.tools[id], Status: models.ToolCompleted}
}
