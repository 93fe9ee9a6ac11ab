package limits

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
	"bdx/server/client"
)

func startPlain(t *testing.T, env ...string) harness.Site {
	dir, err := harness.WriteProject(t.TempDir(), 3)
	require.NoError(t, err)
	return start(t, dir, env...)
}

func text(n int) string   { return strings.Repeat("é", n) }
func word(n int) string   { return strings.Repeat("a", n) }
func folder(n int) string { return "/" + word(n-1) }

// padded is JSON of exactly n bytes.
func padded(json string, n int) string { return json + strings.Repeat(" ", n-len(json)) }

func TestEachSizeIsTakenAtItsLimitAndRefusedPastIt(t *testing.T) {
	t.Parallel()
	runner := fakerunner.Start(fakerunner.Options{OnRun: func(run *fakerunner.Run) { run.Finish(fakerunner.Result{}) }})
	t.Cleanup(runner.Close)
	s := startPlain(t, append(harness.WebhookEnv(runner, harness.Project), "BDX_OS_EXEC=1")...)
	done := s.Await(t, s.Dispatch(t, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(3)}), models.Succeeded)

	const project = "/api/projects/" + harness.Project
	type request struct{ method, path, body string }
	get := func(path string) func(int) request {
		return func(n int) request { return request{http.MethodGet, fmt.Sprint(path, n), ""} }
	}
	send := func(method, path, format string, value func(int) string) func(int) request {
		return func(n int) request { return request{method, path, fmt.Sprintf(format, value(n))} }
	}
	dispatch := func(fields string, value func(int) string) func(int) request {
		return send(http.MethodPost, project+"/dispatch", `{"idempotency_key":"`+client.NewKey()+`",`+fields+`}`, value)
	}
	call := func(tool, input string, value func(int) string) func(int) request {
		return send(http.MethodPost, "/api/calls", `{"tool":"`+tool+`","input":{`+input+`}}`, value)
	}
	s.CLI(t, "pages", "new", "notes")
	const page = "/api/pages/notes"
	const file = `"operation":"file","notes":"x"`
	for _, c := range []struct {
		limit   int
		cause   string // which the refusal must name
		request func(n int) request
	}{
		{8000, "notes", dispatch(`"operation":"file","notes":%q`, text)},
		{8000, "text", dispatch(`"operation":"comment","issue_id":"shop-1","text":%q`, text)},
		{4000, "message", dispatch(`"operation":"discuss","issue_id":"shop-2","intent":"discuss","message":%q`, text)},
		{200, "title", dispatch(file+`,"title":%q`, text)},
		{64, "labels[0]", dispatch(file+`,"labels":[%q]`, word)},
		{8, "labels", dispatch(file+`,"labels":[%s]`, func(n int) string { return `"a"` + strings.Repeat(`,"a"`, n-1) })},
		{4, "priority", dispatch(file+`,"priority":%s`, func(n int) string { return fmt.Sprint(n) })},
		{128, "idempotency_key", send(http.MethodPost, project+"/dispatch", `{`+file+`,"idempotency_key":%q}`, word)},
		{4000, "text", send(http.MethodPost, project+"/dispatch/"+done.ID+"/follow-up", `{"text":%q}`, text)},
		{256 << 10, "256 KiB", send(http.MethodPut, "/api/console/dispatch", "%s", func(n int) string { return padded(`{"armed":true}`, n) })},
		{256 << 10, "larger|too large|exceeds", send(http.MethodPost, "/api/mcp", "%s", func(n int) string { return padded(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, n) })},
		{2000, "2,?000", send(http.MethodPut, "/api/console/secrets/slack.client_secret", `{"value":%q}`, func(n int) string { return strings.Repeat("z", n) })},
		{200, "name", send(http.MethodPost, "/api/pages", `{"name":%q}`, word)},
		{4000, "text", send(http.MethodPost, page+"/edits", `{"op":"insert","text":%q}`, text)},
		{1024, "fs.path", send(http.MethodPut, page+"/metadata", `{"fs":{"path":%q}}`, folder)},
		{128, "fs.host", send(http.MethodPut, page+"/metadata", `{"fs":{"path":"/a","host":%q}}`, word)},
		{200, "title", call("code.result.file", `"page":"notes","title":%q`, word)},
		{500, "501 bytes", call("code.result.file", `"page":"notes","title":%q`, func(n int) string { return strings.Repeat("😀", n/4) + word(n%4) })},
		{32_000, "text", call("code.result.file", `"page":"notes","title":"x","text":%q`, text)},
		{500, "url", call("code.result.file", `"page":"notes","title":"x","url":%q`, func(n int) string { return "https://a.example" + folder(n-17) })},
		{8000, "description", call("code.task.create", `"page":"shop","title":"x","description":%q`, text)},
		{8000, "task", call("code.claude.run", `"page":"shop","task":%q`, text)},
		{1024, "path", call("plugins.inspect", `"path":%q`, folder)},
		{4096, "4096", send(http.MethodPost, "/api/terminals", `{"dir":%q}`, folder)},
		{64, "name", send(http.MethodPost, "/api/console/tokens", `{"scope":"read","name":%q}`, word)},
		{80, "name", send(http.MethodPost, "/api/console/channels", `{"service":"webhook","url":"`+s.InboundURL+`","name":%q}`, text)},
		{200, "label", send(http.MethodPost, project+"/autopilot/plan", `{"label":%q}`, text)},
		{1000, "issue_ids", send(http.MethodPost, project+"/autopilot/plan", `{"issue_ids":[%s]}`, func(n int) string { return `"shop-1"` + strings.Repeat(`,"shop-1"`, n-1) })},
		{10_000_000, "offset", get(project + "/issues?offset=")},
		{200, "limit", get("/api/missions?limit=")},
		{1000, "limit", get(project + "/issues?limit=")},
		{1000, "limit", get("/api/console/audit?limit=")},
		{200, "q is longer", func(n int) request { return request{http.MethodGet, project + "/issues?q=" + word(n), ""} }},
	} {
		try := func(n int) harness.Response {
			r := c.request(n)
			return s.HTTP(t, r.method, r.path, r.body, "Accept", "application/json, text/event-stream")
		}
		past, at := try(c.limit+1), try(c.limit)
		assert.Equal(t, 4, past.Status/100, "%s past %d: %.200s", c.cause, c.limit, past.Body)
		assert.Regexp(t, strings.ReplaceAll(c.cause, "[", `\[`), past.Body)
		assert.Equal(t, 2, at.Status/100, "%s at %d: %.200s", c.cause, c.limit, at.Body)
	}

	deep := s.HTTP(t, http.MethodPost, project+"/dispatch", `{"labels":`+strings.Repeat("[", 200_000))
	assert.Equal(t, http.StatusBadRequest, deep.Status)
	assert.Equal(t, http.StatusOK, s.HTTP(t, http.MethodGet, "/api/status", "", "X-Padding", word(63<<10)).Status)
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, s.HTTP(t, http.MethodGet, "/api/status", "", "X-Padding", word(73<<10)).Status) // net/http allows up to two buffers more
}

func TestCountsStopAtTheirLimits(t *testing.T) {
	t.Parallel()
	s := startPlain(t)
	harness.Eventually(t, func() error {
		_, err := s.Client.Outline(t.Context(), harness.Project)
		return err
	})
	for cause, c := range map[string]struct {
		limit int
		add   func(n int) error
	}{
		"at most 50 channels": {50, func(n int) error {
			body := map[string]string{"name": fmt.Sprint("channel ", n), "service": "webhook", "url": s.InboundURL}
			return s.Client.Do(t.Context(), http.MethodPost, "/api/console/channels", body, &struct{}{})
		}},
		"200 tool calls": {200, func(n int) error { // each waits for its approval
			input := fmt.Appendf(nil, `{"page":"shop","title":"issue %d"}`, n)
			_, err := s.Client.CallTool(t.Context(), api.CallRequest{Tool: models.ToolTaskCreate, Input: input})
			return err
		}},
		"5000 pages": {5000 - 1, func(n int) error { // the project has one
			_, err := s.Client.CreatePage(t.Context(), api.PageInput{Name: fmt.Sprint("page-", n)})
			return err
		}},
	} {
		var adding errgroup.Group
		adding.SetLimit(32)
		for n := range c.limit {
			adding.Go(func() error { return c.add(n) })
		}
		require.NoError(t, adding.Wait(), cause)
		assert.ErrorContains(t, c.add(c.limit), cause)
	}
}

func TestOversizedFilesAreNamed(t *testing.T) {
	t.Parallel()
	dir, err := harness.WriteProject(t.TempDir(), 1)
	require.NoError(t, err)
	s := start(t, dir)
	line := func(id string, n int) string { return padded(`{"id":"`+id+`"}`, n) + "\n" }
	ledger := filepath.Join(dir, ".beads", "issues.jsonl")
	require.NoError(t, os.WriteFile(ledger+".new", []byte(line("past", 16<<20+1)+line("at", 16<<20)), 0o600))
	require.NoError(t, os.Rename(ledger+".new", ledger))
	harness.Eventually(t, func() error {
		_, err := s.Client.Issue(t.Context(), harness.Project, "at")
		return err
	})
	assert.Contains(t, s.HTTP(t, http.MethodGet, "/api/projects", "").Body, "line 1: longer than 16 MiB")

	other := harness.Prepare(t)
	config := filepath.Join(other.Home, "config.yaml")
	other.Args = []string{"--config", config}
	require.NoError(t, os.WriteFile(config, []byte(padded("#", 1<<20+1)), 0o600))
	assert.ErrorContains(t, other.Start(), "larger than")
}
