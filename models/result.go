package models

import (
	"fmt"
	"strings"
)

// Usage is what an agent has consumed. A nil field was not reported, which is
// not the same as zero.
type Usage struct {
	InputTokens  *int64   `json:"input_tokens,omitempty"`
	OutputTokens *int64   `json:"output_tokens,omitempty"`
	CostUSD      *float64 `json:"cost_usd,omitempty" gorm:"column:cost_usd"`
}

// Plus adds what either reports.
func (u Usage) Plus(v Usage) Usage {
	return Usage{sum(u.InputTokens, v.InputTokens), sum(u.OutputTokens, v.OutputTokens), sum(u.CostUSD, v.CostUSD)}
}

// String lists what is known of the usage; "" if nothing is.
func (u Usage) String() string {
	var known []string
	if u.CostUSD != nil {
		known = append(known, dollars(*u.CostUSD))
	}
	if u.InputTokens != nil {
		known = append(known, fmt.Sprintf("%d tokens in", *u.InputTokens))
	}
	if u.OutputTokens != nil {
		known = append(known, fmt.Sprintf("%d tokens out", *u.OutputTokens))
	}
	return strings.Join(known, ", ")
}

func sum[T int64 | float64](total, more *T) *T {
	switch {
	case more == nil || *more < 0:
		return total
	case total == nil:
		return more
	}
	return new(*total + *more)
}

// MaxPatch bounds the stored text of a diff, in bytes.
const MaxPatch = 2 << 20

// Diff is a mission's work, as it stood on its branch when the last run ended.
type Diff struct {
	MissionID string `json:"-" gorm:"primaryKey"`
	Branch    string `json:"branch"`
	Base      string `json:"base"`                             // the commit it is compared with
	Commit    string `json:"commit" gorm:"column:head_commit"` // the branch's tip
	Files     int    `json:"files"`
	Added     int    `json:"added"`
	Removed   int    `json:"removed"`
	// Patch is unified diff text. If Truncated, it stops short of the counts above.
	Patch     string `json:"patch"`
	Truncated bool   `json:"truncated,omitempty"`
}
