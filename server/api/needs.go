package api

import "bdx/models"

// Needs is what waits for a person: every pending approval, and a page of the
// questions, failures and stalls that nobody has dealt with, latest first.
type Needs struct {
	Approvals []models.Approval `json:"approvals"`
	Missions  []Mission         `json:"missions"`
	// Notices are, for an admin, the latest needs of tool calls and autopilots.
	Notices []models.Notice `json:"notices,omitempty"`
	// MissionTotal counts the missions on all pages.
	MissionTotal int `json:"-"`
	// Total counts the approvals, and all such missions and notices.
	Total int `json:"total"`
	// Undelivered counts, for an admin, the alerts that wait to be resent.
	Undelivered int `json:"undelivered,omitempty"`
}

// NoticeEnvelope holds one notice.
type NoticeEnvelope struct {
	Notice models.Notice `json:"notice"`
}
