// Package doctor checks that this machine can run bdx as it is configured, and
// says how to fix what it cannot.
package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"bdx/config"
	"bdx/models"
)

// Status is a check's outcome.
type Status string

// The outcomes. A warning limits bdx, but may be what the user intends.
const (
	OK      Status = "ok"
	Warning Status = "warn"
	Failed  Status = "fail"
)

// Check is one finding.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"` // set unless the status is OK
}

// Report is every finding. It is OK unless one failed.
type Report struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

// Installation is what to examine.
type Installation struct {
	Config *config.Config
	// Projects returns the projects that bdx already knows.
	Projects func(context.Context) ([]models.Project, error)
	// OpenRemote says why a provider that is not local cannot be used.
	OpenRemote func(id string) error
}

// Examine runs every check. It starts no agent run, and needs no server.
func (in Installation) Examine(ctx context.Context) Report {
	projects, err := in.Projects(ctx)
	checks := slices.Concat(
		in.settings(err),
		[]Check{in.git(ctx), in.bd(ctx, projects), in.sandbox()},
		in.providers(ctx),
		in.ledgers(ctx, projects),
	)
	for i := range checks {
		checks[i].Detail = config.StripControls(in.Config.Scrubber.Redact(checks[i].Detail))
	}
	return report(checks...)
}

// Misconfigured is the report when the settings do not load.
func Misconfigured(err error) Report {
	return report(Check{"configuration", Failed, err.Error(), "correct the setting, then run bdx doctor again for the other checks"})
}

func report(checks ...Check) Report {
	return Report{!slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Failed }), checks}
}

// Print writes a line for each check, and beneath it any fix.
func (r Report) Print(w io.Writer) {
	width := 0
	for _, c := range r.Checks {
		width = max(width, len(c.Name))
	}
	indent := "\n" + strings.Repeat(" ", len("warn  ")+width+2)
	for _, c := range r.Checks {
		text := c.Detail
		if c.Fix != "" {
			text += "\nFix: " + c.Fix
		}
		fmt.Fprintf(w, "%-4s  %-*s  %s\n", c.Status, width, c.Name, strings.ReplaceAll(text, "\n", indent))
	}
}
