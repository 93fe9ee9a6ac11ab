package models

import (
	"regexp"
	"strings"
	"time"
)

// RefreshLedgerWorkflow brings the mirror of one project, whose id is its
// argument, up to date.
const RefreshLedgerWorkflow = "RefreshLedger"

// Project is a ledger, a repository or both.
type Project struct {
	ID   string
	Name string
	// Dir is the linked folder, or "" for a database found on a Dolt server.
	Dir string
	// Machine is the one that has Dir, in a cluster.
	Machine string
	// DoltDatabase is the ledger's database, where it is known.
	DoltDatabase string
	Ledger       LedgerState `gorm:"serializer:json"`
}

// HasWorkspace reports whether bd can write the ledger from the linked folder.
func (p Project) HasWorkspace() bool {
	return p.Dir != "" && (p.Ledger.Source == SourceBd || p.Ledger.Source == SourceSQL)
}

// LedgerSource says how a project's issues were read.
type LedgerSource string

// The sources. A project that has never been read has none.
const (
	SourceSQL    LedgerSource = "sql"    // a Dolt server
	SourceBd     LedgerSource = "bd"     // bd export, in the linked folder
	SourceExport LedgerSource = "export" // .beads/issues.jsonl, which may lag behind the ledger
)

// LedgerState is how the mirror of a project's ledger stands.
type LedgerState struct {
	Source LedgerSource `json:"source,omitempty"`
	// Stale says why the ledger cannot be read. The last issues read remain.
	Stale string `json:"stale,omitempty"`
	// Notice is advice for the user, such as how to make a ledger.
	Notice string `json:"notice,omitempty"`
	// Problems describes the first of the ProblemCount records that were skipped.
	Problems     []string    `json:"problems,omitempty"`
	ProblemCount int         `json:"problem_count,omitempty"`
	Counts       IssueCounts `json:"counts"`
	LastActivity time.Time   `json:"last_activity,omitzero"`
}

// IssueCounts counts a project's issues by status, and those that are ready.
type IssueCounts struct {
	Open       int `json:"open"`
	InProgress int `json:"in_progress"`
	Blocked    int `json:"blocked"`
	Closed     int `json:"closed"`
	Ready      int `json:"ready"`
	Total      int `json:"total"`
}

// DoltHealth is how the configured Dolt server last answered.
type DoltHealth struct {
	Configured bool `json:"configured"`
	Reachable  bool `json:"reachable"`
	// FailureKind is credential_unavailable, authentication_rejected, unreachable or unknown.
	FailureKind string `json:"failure_kind,omitempty"`
	LatencyMS   *int64 `json:"latency_ms,omitempty"`
}

// MaxProjectID is the length of the longest project id: "d_" and 64 more.
const MaxProjectID = 66

var notInProjectID = regexp.MustCompile(`[^a-z0-9]`)

// ProjectID returns the id of the project with the given folder or database
// name, or BadRequest if the name makes none that a person could recognise.
func ProjectID(name string) (string, error) {
	id := notInProjectID.ReplaceAllString(strings.ToLower(name), "_")
	if strings.Trim(id, "_") == "" || len(id) > MaxProjectID {
		return "", Errorf(BadRequest, "%.80q makes no project id, which needs a letter a-z or a digit and has at most %d characters", name, MaxProjectID)
	}
	return id, nil
}
