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
	ledger, err := firstLedger()
	if err != nil {
		return err
	}
	// Built aside and then renamed, so that dir is never half made.
	draft := dir + ".draft"
	if err := errors.Join(
		os.RemoveAll(draft),
		os.MkdirAll(filepath.Dir(ledgerPath(draft)), 0o700),
		os.WriteFile(ledgerPath(draft), ledger, 0o600),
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
	var issues []issue
	if err := yaml.Unmarshal(backlog, &issues); err != nil {
		return nil, err
	}
	var ledger bytes.Buffer
	now := models.Now().Truncate(time.Second)
	for n, i := range issues {
		i.CreatedAt = now.Add(time.Duration(n-len(issues)) * 19 * time.Hour)
		i.UpdatedAt = i.CreatedAt
		for k := range i.Dependencies {
			i.Dependencies[k].IssueID = i.ID
		}
		for k := range i.Comments {
			i.UpdatedAt = i.UpdatedAt.Add(3 * time.Hour)
			c := &i.Comments[k]
			c.ID, c.IssueID, c.CreatedAt = fmt.Sprintf("%s-c%d", i.ID, k+1), i.ID, i.UpdatedAt
		}
		if i.Status == "closed" {
			i.UpdatedAt = i.UpdatedAt.Add(5 * time.Hour)
			i.ClosedAt = i.UpdatedAt
		}
		if err := json.NewEncoder(&ledger).Encode(i); err != nil {
			return nil, err
		}
	}
	return ledger.Bytes(), nil
}
