package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"bdx/e2e/fakerunner"
)

// Project is the id of the project that WriteProject makes.
const Project = "shop"

// RepositoryURL is where WebhookEnv maps a project. Nothing contacts it.
const RepositoryURL = "https://github.com/example/shop"

// Issue returns the id of Project's nth issue, counting from 1.
func Issue(n int) string { return fmt.Sprintf("%s-%d", Project, n) }

// WriteProject makes Project's folder under parent and returns it. Its ledger
// is a JSONL export of open issues.
func WriteProject(parent string, issues int) (string, error) {
	return writeProject(parent, make([]string, issues))
}

func writeProject(parent string, descriptions []string) (string, error) {
	const line = `{"id":%q,"title":"Task %d","description":%s,"status":"open","priority":2,"issue_type":"task",` +
		`"created_at":"2026-01-01T00:00:00Z","updated_at":"2026-01-01T00:00:00Z"}` + "\n"
	var ledger []byte
	for i, description := range descriptions {
		quoted, _ := json.Marshal(description) // a string always encodes
		ledger = fmt.Appendf(ledger, line, Issue(i+1), i+1, quoted)
	}
	dir := filepath.Join(parent, Project)
	if err := os.MkdirAll(filepath.Join(dir, ".beads"), 0o700); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, ".beads", "issues.jsonl"), ledger, 0o600)
}

// WebhookEnv holds the settings that send a project's missions to a runner.
func WebhookEnv(runner *fakerunner.Runner, project string) []string {
	return []string{
		"BDX_DISPATCH_PROVIDER=webhook",
		"BDX_DISPATCH_WEBHOOK_URL=" + runner.URL,
		"BDX_DISPATCH_WEBHOOK_SECRET=" + runner.Secret,
		fmt.Sprintf(`BDX_TACKLE_REPOSITORIES={%q:{"url":%q}}`, project, RepositoryURL),
	}
}
