package contract

import "bdx/models"

// The headers of the extensions, which add nothing to a body of version 1.
const (
	// HeaderExtensions is ExtensionsVersion on every answer of a runner that has them.
	HeaderExtensions  = "X-Bdx-Extensions"
	ExtensionsVersion = "1"
	// HeaderKey names a launch or follow-up, so that it starts at most one run.
	HeaderKey = "X-Bdx-Key"
	// HeaderReason gives the cause of a refusal, percent-encoded.
	HeaderReason = "X-Bdx-Reason"
)

// Adoption answers POST /keys/{key}/adopt: with the run that the key started,
// or with the promise that it never will start one.
type Adoption struct {
	Started
	Fenced bool `json:"fenced,omitempty"`
}

// Report answers GET /agents/{id}/runs/{run}/report.
type Report struct {
	Run
	// Attention is capacity, usage_limit or stalled while the run is live, with
	// Reason saying so in words; or question once it has succeeded.
	Attention models.Attention `json:"attention,omitempty"`
	Reason    string           `json:"reason,omitempty"`
	Usage     models.Usage     `json:"usage,omitzero"`
	Diff      *Diff            `json:"diff,omitempty"`
}

// Diff carries its patch in base64, whose size does not depend on the content.
type Diff struct {
	models.Diff
	Patch []byte `json:"patch"`
}

// Events answers GET /agents/{id}/runs/{run}/events/{cursor}.
type Events struct {
	Events []models.Event `json:"events"`
	Cursor string         `json:"cursor"`
	// More is set if further events can be had at once.
	More bool `json:"more,omitempty"`
}

// FirstCursor asks for a run's events from the beginning.
const FirstCursor = "0"
