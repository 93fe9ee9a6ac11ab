package api

import (
	"encoding/json"

	"bdx/models"
)

// Tool is a tool as this server offers it: Gate is its level under the policy.
type Tool struct {
	models.Tool
	Arguments []models.Argument `json:"arguments"`
	// Unavailable says why the tool cannot be called, if it cannot.
	Unavailable string `json:"unavailable,omitempty"`
}

// Tools is the catalog of tools.
type Tools struct {
	Tools []Tool `json:"tools"`
}

// CallRequest calls a tool.
type CallRequest struct {
	Tool  models.ToolName `json:"tool"`
	Input json.RawMessage `json:"input"`
	// IdempotencyKey, if given, makes a repeat return the first call.
	IdempotencyKey string `json:"idempotency_key,omitempty"`
}

// CallEnvelope holds a call, as a run tree.
type CallEnvelope struct {
	Call models.Call `json:"call"`
}

// CallQuery selects run trees.
type CallQuery struct {
	Page   string `form:"page"` // its name or id
	Limit  int    `form:"limit"`
	Offset int    `form:"offset"`
}

// WaitQuery asks for a run tree only once it has ended or needs a person, or
// after some seconds.
type WaitQuery struct {
	Wait bool `form:"wait"`
}

// Calls is a stretch of the run trees, newest first.
type Calls struct {
	Calls  []models.Call `json:"calls"`
	Total  int           `json:"total"`
	Offset int           `json:"offset"`
}
