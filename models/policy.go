package models

// Allow says which kinds of dispatch a project takes.
type Allow struct {
	File   bool `json:"file"`
	Tackle bool `json:"tackle"`
}

// Policy is what the console has set for a project.
type Policy struct {
	ProjectID string `gorm:"primaryKey"`
	Allow     Allow  `gorm:"embedded;embeddedPrefix:allow_"`
	// Provider overrides the default provider.
	Provider  string
	TackleMap *Repository `gorm:"serializer:json"`
	FileMap   *Repository `gorm:"serializer:json"`
}

// DefaultPolicy is the policy of a project that the console has not touched.
func DefaultPolicy(projectID string) Policy {
	return Policy{ProjectID: projectID, Allow: Allow{File: true, Tackle: true}}
}

// Permit refuses a request that the project does not take. Whatever rewrites
// or closes an issue needs Tackle; mere talk needs either.
func (p Policy) Permit(r Request) error {
	switch {
	case r.Operation == OpFile:
		if !p.Allow.File {
			return Errorf(Forbidden, "File is not allowed for project %s", p.ProjectID)
		}
	case r.Operation == OpTackle || r.Operation == OpTask || r.Intent == IntentElaborate || r.Intent == IntentClose:
		if !p.Allow.Tackle {
			return Errorf(Forbidden, "Tackle is not allowed for project %s", p.ProjectID)
		}
	case !p.Allow.File && !p.Allow.Tackle:
		return Errorf(Forbidden, "neither File nor Tackle is allowed for project %s", p.ProjectID)
	}
	return nil
}

// Capabilities are a provider's optional abilities.
type Capabilities struct {
	LiveEvents bool `json:"live_events"`
	FollowUp   bool `json:"follow_up"`
	Cancel     bool `json:"cancel"`
}

// ProviderInfo describes a configured provider to those who cannot run it.
type ProviderInfo struct {
	ID           string       `json:"id"`
	Label        string       `json:"label"`
	Capabilities Capabilities `json:"capabilities"`
	// Local is set if the agents run on the worker's machine, where a linked
	// folder serves as the project's checkout.
	Local bool `json:"local,omitempty"`
	// Unsandboxed says why local agents run with no sandbox, if they do.
	Unsandboxed string `json:"unsandboxed,omitempty"`
	// CapsCost is set if its agents stop by themselves at a given cost.
	CapsCost bool `json:"caps_cost,omitempty"`
	// MembersLaunch is set if a member needs no admin's approval to use it.
	MembersLaunch bool `json:"members_launch,omitempty"`
	// Error is a code for why the provider is inactive, and Reason says so in
	// words. Both are empty for an active one.
	Error  string `json:"error,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Active reports whether the provider can be used.
func (p ProviderInfo) Active() bool { return p.Error == "" }
