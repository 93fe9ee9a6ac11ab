package api

import (
	"bdx/models"
	"bdx/models/plan"
)

// AutopilotRequest starts an autopilot. What it leaves out comes from the settings.
type AutopilotRequest struct {
	models.Selection
	models.Budget
	Parallel int `json:"parallel,omitempty"`
	// Verify takes the place of the project's verify command.
	Verify   string `json:"verify,omitempty"`
	NoVerify bool   `json:"no_verify,omitempty"`
	// IdempotencyKey makes a repeat answer with the first call's autopilot.
	IdempotencyKey string `json:"idempotency_key,omitempty"`
}

// Plan is the order in which an autopilot would take issues.
type Plan = plan.Plan

// Autopilot is how an autopilot stands.
type Autopilot struct {
	Autopilot models.Autopilot         `json:"autopilot"`
	Budget    models.Allowance         `json:"budget"`
	Issues    []models.Node            `json:"issues"`
	Counts    map[models.NodeState]int `json:"counts"`
	// Take is the command that takes the work landed so far.
	Take string `json:"take,omitempty"`
}

// Summary says in a few lines how it stands.
func (a Autopilot) Summary() string { return plan.Summarize(a.Issues, a.Budget.Spent, a.Take) }

// AutopilotQuery narrows a list of autopilots.
type AutopilotQuery struct {
	ProjectID string `form:"project_id"`
}

// Autopilots are the latest autopilots, newest first.
type Autopilots struct {
	Autopilots []models.Autopilot `json:"autopilots"`
}

// AutopilotActions are what can be asked of a live autopilot.
var AutopilotActions = []string{"pause", "resume", "stop"}

// AllowanceEnvelope holds one budget.
type AllowanceEnvelope struct {
	Budget models.Allowance `json:"budget"`
}
