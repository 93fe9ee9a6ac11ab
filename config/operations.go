package config

import "time"

// Retention says how long bdx keeps what it no longer needs.
type Retention struct {
	// History covers alerts, and a finished mission's events, output and agent session.
	History time.Duration `key:"history" default:"720h" min:"1ms"`
	Audit   time.Duration `key:"audit" default:"8760h" min:"1ms"`
}
