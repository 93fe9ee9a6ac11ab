package models

import "slices"

// Status is where a mission's latest run stands.
type Status string

// The statuses. The last three are final for a run.
const (
	Queued    Status = "queued"
	Launching Status = "launching"
	Launched  Status = "launched"
	Running   Status = "running"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// moves lists where each live status may go. The way back to Queued is taken
// when a launch provably never left, and when an agent meets a usage limit.
var moves = map[Status][]Status{
	Queued:    {Launching, Failed, Cancelled},
	Launching: {Queued, Launched, Failed, Cancelled},
	Launched:  {Queued, Running, Succeeded, Failed, Cancelled},
	Running:   {Queued, Succeeded, Failed, Cancelled},
}

// Final reports whether a run with this status is over.
func (s Status) Final() bool { return s == Succeeded || s == Failed || s == Cancelled }

// Started reports whether an agent is known to be at work.
func (s Status) Started() bool { return s == Launched || s == Running }

// CanMove reports whether a run may go from s to next.
func (s Status) CanMove(next Status) bool { return slices.Contains(moves[s], next) }

// Attention says why a mission waits, or why it needs a person.
type Attention string

// The reasons for attention.
const (
	AttentionApproval   Attention = "approval"
	AttentionCapacity   Attention = "capacity"
	AttentionBudget     Attention = "budget"
	AttentionUsageLimit Attention = "usage_limit"
	AttentionQuestion   Attention = "question"
	AttentionStalled    Attention = "stalled"
)

// Launched reports whether the change from before to m started an agent.
func (m *Mission) Launched(before *Mission) bool {
	return m.Status.Started() && !before.Status.Started()
}

// Ended reports whether the change from before to m ended a run.
func (m *Mission) Ended(before *Mission) bool { return m.Status.Final() && !before.Status.Final() }
