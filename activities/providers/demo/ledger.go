package demo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"bdx/models"
)

// issue is a line of the ledger, as bd exports it. The YAML names are those of
// the backlog that the ledger starts from.
type issue struct {
	ID                 string       `json:"id"`
	Title              string       `json:"title"`
	Description        string       `json:"description,omitempty"`
	AcceptanceCriteria string       `json:"acceptance_criteria,omitempty" yaml:"acceptance"`
	Status             string       `json:"status"`
	Priority           int          `json:"priority"`
	IssueType          string       `json:"issue_type" yaml:"type"`
	Assignee           string       `json:"assignee,omitempty"`
	Labels             []string     `json:"labels,omitempty"`
	CreatedAt          time.Time    `json:"created_at"`
	UpdatedAt          time.Time    `json:"updated_at"`
	ClosedAt           time.Time    `json:"closed_at,omitzero"`
	CloseReason        string       `json:"close_reason,omitempty" yaml:"reason"`
	Dependencies       []dependency `json:"dependencies,omitempty"`
	Comments           []comment    `json:"comments,omitempty"`
}

type dependency struct {
	IssueID     string `json:"issue_id"`
	DependsOnID string `json:"depends_on_id" yaml:"on"`
	Type        string `json:"type"`
}

type comment struct {
	ID        string    `json:"id"`
	IssueID   string    `json:"issue_id"`
	Author    string    `json:"author"`
	Text      string    `json:"text"`
	CreatedAt time.Time `json:"created_at"`
}

// An edit changes an issue. A crash may repeat it, so twice must equal once.
type edit func(*issue)

func ledgerPath(projectDir string) string {
	return filepath.Join(projectDir, ".beads", "issues.jsonl")
}

// editLedger rewrites the line of one issue, and leaves the others as they
// are. An issue that is missing is added, if change gives it a title.
func (p *Provider) editLedger(id string, change edit) error {
	raw, err := os.ReadFile(ledgerPath(p.projectDir))
	if err != nil {
		return err
	}
	lines := bytes.Split(bytes.TrimSpace(raw), []byte("\n"))
	var target issue
	at := slices.IndexFunc(lines, func(line []byte) bool {
		target = issue{}
		return json.Unmarshal(line, &target) == nil && target.ID == id
	})
	if at < 0 {
		at, lines, target = len(lines), append(lines, nil), issue{ID: id, CreatedAt: models.Now()}
	}
	if change(&target); target.Title == "" {
		return fmt.Errorf("the demo's ledger has no issue %s", id)
	}
	target.UpdatedAt = models.Now()
	if lines[at], err = json.Marshal(target); err != nil {
		return err
	}
	return renameio.WriteFile(ledgerPath(p.projectDir), append(bytes.Join(lines, []byte("\n")), '\n'), 0o644)
}
