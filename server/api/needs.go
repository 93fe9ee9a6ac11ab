package api

import "bdx/models"

// Needs is what waits for a person: every pending approval, and a page of the
// questions, failures and stalls that nobody has dealt with, latest first.
type Needs struct {
	Approvals []models.Approval `json:"approvals"`
	Missions  []Mission         `json:"missions"`
	// Total counts the approvals and all such missions.
	Total int `json:"total"`
	// Undelivered counts, for an admin, the alerts that wait to be resent.
	Undelivered int `json:"undelivered,omitempty"`
}
