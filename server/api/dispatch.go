// Package api holds the JSON shapes of the HTTP API, for the server and its
// clients.
package api

import "bdx/models"

// ErrorEnvelope is the body of every failure.
type ErrorEnvelope struct {
	Error *models.Error `json:"error"`
}

// RequestEnvelope answers a dispatch, and reads and actions on one.
type RequestEnvelope struct {
	Request models.Record `json:"request"`
}

// FollowUp is the body of a follow-up.
type FollowUp struct {
	Text string `json:"text"`
	// IdempotencyKey makes a repeated follow-up harmless.
	IdempotencyKey string `json:"idempotency_key,omitempty"`
}

// Retry is the optional body of a retry. Without a key, a mission has one
// retry, which repeated calls return.
type Retry struct {
	IdempotencyKey string `json:"idempotency_key,omitempty"`
}

// Turns is a mission's conversation.
type Turns struct {
	Turns []models.Turn `json:"turns"`
}

// DiffEnvelope is a mission's work.
type DiffEnvelope struct {
	Diff models.Diff `json:"diff"`
}

// Mission is a row of the mission list.
type Mission struct {
	models.Record
	Actor       string `json:"actor"`
	ProjectName string `json:"project_name"`
	Title       string `json:"title,omitempty"`
}

// MissionEnvelope answers a look-up of one mission by its id alone.
type MissionEnvelope struct {
	Mission Mission `json:"mission"`
}

// MissionQuery selects missions.
type MissionQuery struct {
	ProjectID string `form:"project_id"`
	IssueID   string `form:"issue_id"`
	Live      bool   `form:"live"`
	Limit     int    `form:"limit"`
	Offset    int    `form:"offset"`
}

// Missions is one page of missions, newest first, out of Total.
type Missions struct {
	Missions []Mission `json:"missions"`
	Total    int       `json:"total"`
}
