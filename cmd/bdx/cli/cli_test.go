package cli_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/cmd/bdx/cli"
	"bdx/models"
	"bdx/models/store/storetest"
	"bdx/server/api"
	"bdx/server/command"
)

const hostile = "red\x1b[31m\x1b]0;title\x07\r\u009b text"

// site is a stand-in server with the projects app and web. Each has an issue
// ID-1, and both have shared-1.
type site struct {
	*httptest.Server
	webDir   string
	requests chan models.Request
}

// idleWorker finds nothing new in any ledger.
type idleWorker struct{ command.Workflows }

func (idleWorker) Call(context.Context, string, any, any) error { return nil }

func newSite(t *testing.T) *site {
	s := &site{webDir: t.TempDir(), requests: make(chan models.Request, 10)}
	answer := func(w http.ResponseWriter, v any) { assert.NoError(t, json.NewEncoder(w).Encode(v)) }
	mux := http.NewServeMux()
	commands := &command.Service{Store: storetest.Open(t), Workflows: idleWorker{}}
	for _, p := range []models.Project{{ID: "app"}, {ID: "web", Dir: s.webDir}} {
		storetest.Seed(t, commands.Store, p, models.Issue{ID: p.ID + "-1"}, models.Issue{ID: "shared-1"})
	}
	mux.HandleFunc("GET /api/locate", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer admin-secret", r.Header.Get("Authorization"))
		places, err := commands.Locate(r.Context(), models.Owner, api.LocateQuery{ID: r.FormValue("id"), ProjectID: r.FormValue("project_id")})
		if err != nil {
			w.WriteHeader(api.HTTPStatus(models.CodeOf(err)))
			answer(w, api.ErrorEnvelope{Error: &models.Error{Code: models.CodeOf(err), Message: err.Error()}})
			return
		}
		answer(w, places)
	})
	mux.HandleFunc("GET /api/projects/{project}/issues/{id}", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, api.IssueEnvelope{Issue: models.Issue{Title: hostile, Description: hostile}})
	})
	mux.HandleFunc("POST /api/projects/{project}/dispatch", func(w http.ResponseWriter, r *http.Request) {
		var req models.Request
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&req))
		s.requests <- req
		answer(w, api.RequestEnvelope{Request: models.Record{ProjectID: r.PathValue("project"), Status: models.Queued}})
	})
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)

	data := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(data, "admin.token"), []byte("admin-secret\r\n"), 0o600))
	for _, name := range []string{"BDX_URL", "BDX_TOKEN", "BDX_TOKEN_FILE", "BDX_CONFIG"} {
		t.Setenv(name, "")
	}
	t.Setenv("BDX_DATA_DIR", data)
	t.Setenv("BDX_LISTEN", s.Listener.Addr().String())
	return s
}

func run(stdin, line string) (string, error) {
	var out strings.Builder
	root := &cobra.Command{Use: "bdx", SilenceErrors: true}
	root.AddGroup(cli.Groups...)
	root.AddCommand(cli.Commands()...)
	root.SetArgs(strings.Fields(line))
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	err := root.Execute()
	return out.String(), err
}

func TestProjectIsInferred(t *testing.T) {
	inWeb, outside := filepath.Join(newSite(t).webDir, "src", "deep"), t.TempDir()
	require.NoError(t, os.MkdirAll(inWeb, 0o700))
	for _, c := range []struct{ dir, line, want string }{
		{outside, "tackle web-1", `"project_id":"web"`},
		{outside, "tackle WEB-1", `"project_id":"web"`},
		{inWeb, "tackle app-1", `"project_id":"app"`},
		{inWeb, "tackle shared-1", `"project_id":"web"`},
		{inWeb, "file notes", `"project_id":"web"`},
		{inWeb, "file notes --project APP", `"project_id":"app"`},
		{outside, "file notes", "several projects (app, web); pick one with --project"},
		{outside, "tackle shared-1", "several projects have an issue shared-1 (app, web)"},
		{inWeb, "tackle web-9", "no project has an issue web-9"},
	} {
		t.Chdir(c.dir)
		out, err := run("", c.line+" --json")
		assert.Contains(t, out, c.want, c.line)
		assert.Equal(t, strings.Contains(c.want, "project_id"), err == nil, c.line)
	}
}

func TestFileSendsItsFlagsAndStandardInput(t *testing.T) {
	s := newSite(t)
	_, err := run("\ufeffone\r\ntwo\r\n", "file - -p app --priority P0 -l a,b -t bug --key my-own-key")
	require.NoError(t, err)
	assert.Equal(t, models.Request{
		Operation: models.OpFile, IdempotencyKey: "my-own-key",
		Notes: "one\ntwo", Priority: new(0), Labels: []string{"a", "b"}, IssueType: "bug",
	}, <-s.requests)
}

func TestControlCharactersNeverReachTheTerminal(t *testing.T) {
	newSite(t)
	for _, line := range []string{"issues app-1", "issues app-1 --json"} {
		out, err := run("", line)
		require.NoError(t, err)
		assert.Contains(t, out, "red")
		assert.False(t, strings.ContainsAny(out, "\x1b\x07\r\u009b"), "%q", out)
	}
}

func TestStoppedServerIsExplained(t *testing.T) {
	newSite(t).Close()
	_, err := run("", "projects")
	assert.ErrorContains(t, err, "bdx serve")
}
