package config

import "time"

// Budget limits what agents may consume. A zero field sets no limit.
type Budget struct {
	USD    float64       `key:"usd" min:"0"`
	Tokens int           `key:"tokens" min:"0"`
	Time   time.Duration `key:"time" min:"0s"`
}

// Budgets apply to every mission, whoever starts it.
type Budgets struct {
	Mission Budget `key:"mission"`
	// Daily is for all of a project's missions together.
	Daily Budget `key:"daily"`
}

// Autopilot bounds what an autopilot does unattended.
type Autopilot struct {
	// Parallel, USD, Tokens and Time apply where a start does not say otherwise.
	Parallel int           `key:"parallel" default:"2" min:"1" max:"64"`
	USD      float64       `key:"usd" default:"50" min:"0.01"`
	Tokens   int           `key:"tokens" default:"200000000" min:"1"`
	Time     time.Duration `key:"time" default:"12h" min:"1s"`

	// MaxAttempts bounds an issue's missions, and MaxFixes their follow-ups.
	MaxAttempts int `key:"max_attempts" default:"2" min:"1"`
	MaxFixes    int `key:"max_fixes" default:"3" min:"0"`
	// PauseAfter is how many issues in a row may fail.
	PauseAfter  int           `key:"pause_after" default:"3" min:"1"`
	VerifyLimit time.Duration `key:"verify_limit" default:"30m" min:"1ms"`
}
