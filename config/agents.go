package config

import "time"

// Agents configures the agents that run on this machine.
type Agents struct {
	Max           int `key:"max" default:"4" min:"1"`
	MaxPerProject int `key:"max_per_project" default:"4" min:"1"`
	// StallAfter is how long an agent may be silent before a person is told.
	StallAfter time.Duration `key:"stall_after" default:"15m" min:"1ms"`

	// Sandbox confines agents, where this machine can. SandboxRead and
	// SandboxWrite add paths to it, and PassEnv names more variables to inherit.
	Sandbox      bool     `key:"sandbox" default:"true"`
	SandboxRead  []string `key:"sandbox_read" as:"path"`
	SandboxWrite []string `key:"sandbox_write" as:"path"`
	PassEnv      []string `key:"pass_env"`
	KeepAwake    bool     `key:"keep_awake" default:"true"`
}
