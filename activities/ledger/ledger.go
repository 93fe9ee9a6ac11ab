// Package ledger reads Beads ledgers, from a Dolt server, through bd or from a
// JSONL export, and makes the few writes that workers need.
package ledger

import (
	"context"
	"time"

	"bdx/models"
)

// Source is one way to read a ledger.
type Source interface {
	Kind() models.LedgerSource
	// Version is cheap, and differs whenever the ledger may have changed.
	Version(ctx context.Context) (string, error)
	Read(ctx context.Context) (*Snapshot, error)
}

// Snapshot is a whole ledger at one moment, with held secrets redacted.
type Snapshot struct {
	Entries []Entry
	// Problems describes the first of the ProblemCount faulty records.
	Problems     []string
	ProblemCount int
	// Expires is when to read again though the version is the same: a deferred
	// issue falls due, or the version may have missed a change. Zero is never.
	Expires time.Time
}

// Entry is what can be told of an issue without its text.
type Entry struct {
	ID, Status     string
	Ready, Blocked bool
	LastActivity   time.Time

	vertex *vertex
}
