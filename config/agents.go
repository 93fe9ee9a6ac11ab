package config

// Agents configures the agents that run on this machine.
type Agents struct {
	Max           int `key:"max" default:"4" min:"1"`
	MaxPerProject int `key:"max_per_project" default:"4" min:"1"`
}
