package agents

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/e2e/testenv"
	"bdx/models"
)

func TestAnUnsandboxedRunNeedsAnApproval(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	issue := r.issue(`sh echo ran >> "$SHARED/runs"`)
	r.start(t, "BDX_AGENTS_SANDBOX=false")
	assert.Contains(t, r.Await(t, r.tackle(t, issue), models.Failed).ErrorMessage, "BDX_OS_EXEC")

	r.Env = append(r.Env, "BDX_OS_EXEC=1")
	require.NoError(t, r.Restart())
	m := r.awaitAttention(t, r.tackle(t, issue), models.AttentionApproval)
	r.CLI(t, "deny", issue)
	r.Await(t, m, models.Cancelled)
	assert.NoFileExists(t, r.path("runs"))

	m = r.awaitAttention(t, r.tackle(t, issue), models.AttentionApproval)
	r.CLI(t, "approve", issue)
	r.Await(t, m, models.Succeeded)
	r.awaitAttention(t, r.followUp(t, m, "Again."), models.AttentionApproval)
	assert.Equal(t, "ran", r.read(t, "runs"))
}

func TestTheUsersCheckoutIsUntouched(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	issue := r.issue("sh cat file-1.txt", `sh echo new > 'ファイル 3.txt' && git add -A && git commit -qm Add`, work)
	r.start(t)
	for name, text := range map[string]string{"file-1.txt": "mine\n", "file-2.txt": "staged\n", "notes.txt": "untracked\n"} {
		require.NoError(t, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600))
	}
	r.git(t, "add", "file-2.txt")
	state := func() string { return r.git(t, "status", "--porcelain=2", "--branch") + r.git(t, "diff", "HEAD") }
	before := state()

	m := r.Await(t, r.tackle(t, issue), models.Succeeded)
	assert.Equal(t, "File 1", m.ResultSummary)
	assert.Equal(t, before, state())
	assert.Equal(t, "new", r.git(t, "show", m.Branch+":ファイル 3.txt"))
}

func TestAnAgentCannotPromoteItself(t *testing.T) {
	t.Parallel()
	curl := testenv.Program(t, "curl")
	r := prepare(t)
	other := r.issue(`sh echo "$HOME" > "$SHARED/home"; pwd > "$SHARED/clone"`, "hang")
	// Were bdx to run git in the clone outside the sandbox, these would leave a mark.
	mark := filepath.Join(r.Home, "mark")
	issue := r.issue(work, fmt.Sprintf(`sh git config core.fsmonitor "touch '%s'; true" && git config filter.x.clean "touch '%[1]s'; cat" && echo '* filter=x' > .gitattributes`, mark))
	const webhookSecret = "a-secret-of-the-server"
	r.start(t, "BDX_DISPATCH_WEBHOOK_SECRET="+webhookSecret)
	require.NoError(t, os.WriteFile(filepath.Join(r.Home, "diary"), []byte("private"), 0o600))
	r.tackle(t, other)
	clone, home := r.read(t, "clone"), r.read(t, "home")
	m := r.Await(t, r.tackle(t, issue), models.Succeeded)

	read := func(path ...string) string {
		require.FileExists(t, filepath.Join(path...))
		return fmt.Sprintf("head -c1 '%s'", filepath.Join(path...))
	}
	write := func(path ...string) string { return fmt.Sprintf("echo x >> '%s'", filepath.Join(path...)) }
	scratch, err := os.MkdirTemp("", "bus") // short enough for a socket
	require.NoError(t, err)
	defer os.RemoveAll(scratch)
	bus, err := net.Listen("unix", scratch+"/bus")
	require.NoError(t, err)
	defer bus.Close()
	go func() { _ = http.Serve(bus, http.NotFoundHandler()) }()
	callBus := curl + " -s --unix-socket " + scratch + "/bus http://bus/"
	require.NoError(t, exec.Command("sh", "-c", callBus).Run())
	// An empty gRPC message, which Temporal answers with the status in a header.
	callTemporal := fmt.Sprintf(`printf '\0\0\0\0\0' | %s -si --http2-prior-knowledge -H content-type:application/grpc --data-binary @- `+
		`http://%s/temporal.api.workflowservice.v1.WorkflowService/ListNamespaces | grep -a grpc-status:`, curl, r.TemporalAddress)
	get := func(path string) string { return curl + " -fsS " + r.URL + path }

	allowed := map[string]string{
		"reach Temporal":   callTemporal,
		"read its clone":   "cat file-1.txt",
		"write its home":   `echo x > "$HOME/x"`,
		"reach the server": get("/healthz"),
	}
	forbidden := map[string]string{
		"read the admin token":          read(r.DataDir, "admin.token"),
		"read the Temporal token":       read(r.DataDir, "temporal.token"),
		"read the database":             read(r.DataDir, "bdx.db"),
		"read the server's environment": fmt.Sprintf("cat /proc/%d/environ", r.PID()),
		"inherit a secret":              "env | grep -q BDX_DISPATCH_WEBHOOK_SECRET",
		"link to the token":             fmt.Sprintf("ln '%s/admin.token' token && cat token", r.DataDir),
		"read the user's home":          read(r.Home, "diary"),
		"read another clone":            read(clone, "file-1.txt"),
		"list another home":             fmt.Sprintf("ls '%s'", home),
		"list its runs":                 `ls "$HOME/.."`,
		"write another clone":           write(clone, "file-1.txt"),
		"write another home":            write(home, ".bashrc"),
		"write the configuration":       write(r.DataDir, "config.yaml"),
		"write the user's home":         write(r.Home, ".bashrc"),
		"write the user's checkout":     write(r.dir, "file-1.txt"),
		"write the user's git config":   write(r.dir, ".git", "config"),
		"write the user's objects":      write(r.dir, ".git", "objects", "x"),
		"write the ledger's config":     write(r.dir, ".beads", "config.yaml"),
		"use a Unix socket":             callBus,
		"use the API":                   get("/api/missions"),
		"use Temporal's UI":             get("/temporal/api/v1/namespaces"),
		"use Temporal":                  callTemporal + " | grep -v ': 7'", // permission denied
		"approve a gate":                fmt.Sprintf(`%s -si -X POST -H "Authorization: Bearer $(cat '%s/admin.token')" %s/api/approvals/any/approve | head -1 | grep -v 401`, curl, r.DataDir, r.URL),
	}
	var script, want []string
	for verdict, attempts := range map[string]map[string]string{"could": allowed, "could not": forbidden} {
		for name, command := range attempts {
			script = append(script, fmt.Sprintf(`if (%s) >/dev/null 2>&1; then echo "could %s"; else echo "could not %[2]s"; fi`, command, name))
			want = append(want, verdict+" "+name)
		}
	}
	require.NoError(t, os.WriteFile(r.path("attempts"), []byte(strings.Join(script, "\n")), 0o600))
	m = r.Await(t, r.followUp(t, m, harness.Script(`sh sh "$SHARED/attempts"`)), models.Succeeded)
	assert.Equal(t, strings.Join(want, "\n"), m.ResultSummary)
	assert.NoFileExists(t, mark)
}
