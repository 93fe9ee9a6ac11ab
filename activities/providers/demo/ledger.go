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

	"bdx/activities/ledger"
	"bdx/models"
)

// An edit changes an issue. A crash may repeat it, so twice must equal once.
type edit func(*ledger.Record)

func stamp(t time.Time) string { return t.Format(time.RFC3339Nano) }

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
	var target ledger.Record
	at := slices.IndexFunc(lines, func(line []byte) bool {
		target = ledger.Record{}
		return json.Unmarshal(line, &target) == nil && target.ID == id
	})
	if at < 0 {
		at, lines, target = len(lines), append(lines, nil), ledger.Record{ID: id, CreatedAt: stamp(models.Now())}
	}
	if change(&target); target.Title == "" {
		return fmt.Errorf("the demo's ledger has no issue %s", id)
	}
	target.UpdatedAt = stamp(models.Now())
	if lines[at], err = json.Marshal(target); err != nil {
		return err
	}
	return renameio.WriteFile(ledgerPath(p.projectDir), append(bytes.Join(lines, []byte("\n")), '\n'), 0o644)
}
