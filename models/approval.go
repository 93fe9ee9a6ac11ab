package models

import (
	"time"
)

// Verdict is where an approval stands.
type Verdict string

// The verdicts. All but the first are final.
const (
	Pending   Verdict = "pending"
	Approved  Verdict = "approved"
	Denied    Verdict = "denied"
	Expired   Verdict = "expired"
	Withdrawn Verdict = "withdrawn" // what it was for was cancelled, or changed
)

// Approval asks an admin to allow exactly one thing.
type Approval struct {
	ID        string `json:"id"`
	ProjectID string `json:"project_id,omitempty"`
	MissionID string `json:"mission_id,omitempty"`
	// Subject names what waits for the answer, such as one run of a mission.
	Subject string `json:"-"`

	Title  string `json:"title"`
	Reason string `json:"reason"` // why it needs approval
	// Detail is exactly what will run. The approval holds for nothing else.
	Detail      string `json:"detail"`
	RequestedBy string `json:"requested_by"`

	Verdict   Verdict    `json:"status"`
	DecidedBy string     `json:"decided_by,omitempty"`
	DecidedAt *time.Time `json:"decided_at,omitempty"`
	ExpiresAt time.Time  `json:"expires_at"`
	CreatedAt time.Time  `json:"created_at"`
}

// Standing returns the verdict, which is Expired once a pending approval's time
// has passed, whether or not that is stored yet.
func (a Approval) Standing() Verdict {
	if a.Verdict == Pending && !time.Now().Before(a.ExpiresAt) {
		return Expired
	}
	return a.Verdict
}
