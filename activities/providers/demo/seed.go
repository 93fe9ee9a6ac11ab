package demo

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"go.yaml.in/yaml/v3"

	"bdx/activities/ledger"
	"bdx/models"
)

// ProjectName names the fictional product, and prefixes the ids of its issues.
const ProjectName = "pantry"

const readme = "# Pantry\n\nA meal planner that writes your shopping list. It is fictional, and exists for bdx's demo.\n"

//go:embed backlog.yaml
var backlog []byte

// Seed makes dir a git repository with a backlog in .beads/issues.jsonl. If dir
// exists, it is left as it is.
func Seed(ctx context.Context, dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	lines, err := firstLedger()
	if err != nil {
		return err
	}
	// Built aside and then renamed, so that dir is never half made.
	draft := dir + ".draft"
	if err := errors.Join(
		os.RemoveAll(draft),
		os.MkdirAll(filepath.Dir(ledgerPath(draft)), 0o700),
		os.WriteFile(ledgerPath(draft), lines, 0o600),
		os.WriteFile(filepath.Join(draft, "README.md"), []byte(readme), 0o600),
	); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"-c", "init.defaultBranch=main", "init"},
		{"add", "--force", "."},
		{"-c", "user.name=bdx demo", "-c", "user.email=demo@bdx.invalid", "commit", "--message=Start the backlog"},
	} {
		git := exec.CommandContext(ctx, "git", args...)
		// Without the user's settings, no hook runs and nothing asks to sign.
		git.Dir, git.Env = draft, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		if out, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("the demo needs git to make its project: %w %s", err, out)
		}
	}
	return os.Rename(draft, dir)
}

// firstLedger renders the backlog, dated so that it ends shortly before now.
func firstLedger() ([]byte, error) {
	var parsed any
	if err := yaml.Unmarshal(backlog, &parsed); err != nil {
		return nil, err
	}
	asJSON, _ := json.Marshal(parsed) // its keys are all strings
	var issues []ledger.Record
	if err := json.Unmarshal(asJSON, &issues); err != nil {
		return nil, err
	}
	var lines bytes.Buffer
	now := models.Now().Truncate(time.Second)
	for n, i := range issues {
		at := now.Add(time.Duration(n-len(issues)) * 19 * time.Hour)
		i.CreatedAt = stamp(at)
		for k := range i.Comments {
			at = at.Add(3 * time.Hour)
			i.Comments[k].ID, i.Comments[k].CreatedAt = ledger.CommentID(fmt.Sprintf("%s-c%d", i.ID, k+1)), stamp(at)
		}
		if i.Status == "closed" {
			at = at.Add(5 * time.Hour)
			i.ClosedAt = stamp(at)
		}
		i.UpdatedAt = stamp(at)
		if err := json.NewEncoder(&lines).Encode(i); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}
