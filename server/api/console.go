package api

import "bdx/models"

// Status is the service's health as any caller may see it.
type Status struct {
	Mode     string            `json:"mode"`
	Dolt     models.DoltHealth `json:"dolt"`
	StateDB  StateDB           `json:"state_db"`
	Agents   Agents            `json:"agents"`
	Dispatch DispatchStatus    `json:"dispatch"`
}

// StateDB is the state of bdx's own database.
type StateDB struct {
	OK bool `json:"ok"`
}

// Agents counts the live missions.
type Agents struct {
	Active bool `json:"active"`
	Count  int  `json:"count"`
}

// DispatchStatus says whether dispatch is on. Provider, ProviderError and
// Capabilities describe the default provider.
type DispatchStatus struct {
	Enabled         bool                  `json:"enabled"`
	KeyConfigured   bool                  `json:"key_configured"`
	Armed           bool                  `json:"armed"`
	ViewerCanLaunch bool                  `json:"viewer_can_launch"`
	Provider        string                `json:"provider,omitempty"`
	ProviderError   string                `json:"provider_error,omitempty"`
	Capabilities    *models.Capabilities  `json:"capabilities,omitempty"`
	Providers       []models.ProviderInfo `json:"providers"`
}

// Console is the operator's view.
type Console struct {
	Health   Health           `json:"health"`
	Coverage Coverage         `json:"coverage"`
	Projects []ConsoleProject `json:"projects"`
	Access   Access           `json:"access"`
}

// Health is the console's part of Status.
type Health struct {
	Dolt     models.DoltHealth `json:"dolt"`
	StateDB  StateDB           `json:"state_db"`
	Dispatch DispatchStatus    `json:"dispatch"`
}

// Coverage says which projects can be tackled.
type Coverage struct {
	ProjectCount int      `json:"project_count"`
	MappedCount  int      `json:"mapped_count"`
	UnmappedIDs  []string `json:"unmapped_ids"`
	MapsInvalid  bool     `json:"maps_invalid"`
}

// ConsoleProject is a project's dispatch settings.
type ConsoleProject struct {
	ID       string       `json:"id"`
	Name     string       `json:"name"`
	Provider string       `json:"provider,omitempty"`
	Tackle   Map          `json:"tackle"`
	File     Map          `json:"file"`
	Allow    models.Allow `json:"allow"`
}

// Map is a Tackle or File map. A File map has no AutoCreatePR or Source.
type Map struct {
	Mapped       bool             `json:"mapped"`
	URL          string           `json:"url,omitempty"`
	Ref          string           `json:"ref,omitempty"`
	AutoCreatePR *bool            `json:"auto_create_pr,omitempty"`
	Source       models.MapSource `json:"source,omitempty"`
}

// Arming is the body, and the answer, of arming or disarming.
type Arming struct {
	Armed *bool `json:"armed"`
}

// AllowInput is the body that sets what a project takes.
type AllowInput struct {
	File   *bool `json:"file"`
	Tackle *bool `json:"tackle"`
}

// ProviderInput is the body that picks a project's provider; "" is the default.
type ProviderInput struct {
	Provider string `json:"provider"`
}

// ProjectChange answers a console write with the setting that it changed.
type ProjectChange struct {
	ProjectID string        `json:"project_id"`
	Allow     *models.Allow `json:"allow,omitempty"`
	Tackle    *Map          `json:"tackle,omitempty"`
	File      *Map          `json:"file,omitempty"`
	Provider  *string       `json:"provider,omitempty"`
}
