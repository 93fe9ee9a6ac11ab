package api

import "bdx/models"

// Board is a project's issues by status.
type Board struct {
	Columns []models.Column
	// Missions has, by issue id, the mission that is live or needs a person.
	Missions map[string]models.Record
}

// Prospect is what would come of a request if it were made now.
type Prospect struct {
	Provider models.ProviderInfo
	// Repository is the map that a new mission would run in, if any.
	Repository *models.Repository
	// Refusal says why it would be refused; "" if it would not.
	Refusal string
}

// Transcript is a stretch of a mission's events.
type Transcript struct {
	Events []models.Event
	// After is the number of events before these, and Total of all.
	After, Total int
}
