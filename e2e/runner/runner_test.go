// Package runner tests a built server against a built `bdx runner`.
package runner

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
)

const secret = "runner-canary-0123456789abcdef0123456789"

func TestMain(m *testing.M) { harness.Main(m) }

// prepare returns a runner for dir that has room for one agent.
func prepare(t *testing.T, dir string) harness.Site {
	runner := harness.Prepare(t)
	runner.Role, runner.Args = "runner", []string{"--runner-listen", runner.Address, "--runner-base-path", "/bdx", dir}
	runner.Env = append(append(runner.Env, harness.FakeAgentEnv(t)...), "BDX_RUNNER_SECRET="+secret, "BDX_AGENTS_MAX=1")
	return runner
}

// holdFirstLaunch returns the URL of a proxy to the runner. It keeps back the
// answer to the first launch, and closes held once the runner has given it.
func holdFirstLaunch(t *testing.T, runner harness.Site) (_ string, held chan struct{}) {
	held = make(chan struct{})
	var holding atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: runner.Address})
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.ModifyResponse = func(resp *http.Response) error {
		if resp.Request.URL.Path == "/bdx/agents" && holding.CompareAndSwap(false, true) {
			close(held)
			<-resp.Request.Context().Done()
		}
		return nil
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL + "/bdx", held
}

func stream(t *testing.T, site harness.Site, m models.Record) string {
	return site.HTTP(t, http.MethodGet, "/api/projects/"+m.ProjectID+"/dispatch/"+m.ID+"/stream?follow=false", "").Body
}

// awaitClone returns the folder that the agent has said it works in.
func awaitClone(t *testing.T, site harness.Site, m models.Record) (dir string) {
	harness.Eventually(t, func() error {
		_, rest, said := strings.Cut(stream(t, site, m), "in:")
		if dir, _, _ = strings.Cut(rest, ":"); !said {
			return errors.New("the agent has not said where it is")
		}
		return nil
	})
	return dir
}

func TestMissionSurvivesACrashOfEachSide(t *testing.T) {
	t.Parallel()
	harness.NeedSandbox(t)
	script := harness.Script("sh echo once >> work.txt", "sh echo in:$PWD:", "await go", "sh rm go", "say Finished.")
	serversDir, err := harness.WriteGitProject(t.TempDir(), 1, script, harness.Script("hang"))
	require.NoError(t, err)
	runnersDir, err := harness.WriteGitProject(t.TempDir(), 1, "", "")
	require.NoError(t, err)

	runner := prepare(t, runnersDir)
	require.NoError(t, runner.Start())
	address, held := holdFirstLaunch(t, runner)
	site := harness.Start(t, serversDir,
		"BDX_DISPATCH_PROVIDER=webhook", "BDX_DISPATCH_WEBHOOK_URL="+address, "BDX_DISPATCH_WEBHOOK_SECRET="+secret,
		"BDX_DISPATCH_RUN_LIMIT=1ms", // the runner's own is the one that counts
		fmt.Sprintf(`BDX_TACKLE_REPOSITORIES={%q:{"url":%q}}`, harness.Project, harness.RepositoryURL))

	m := site.Dispatch(t, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(1)})
	<-held
	require.NoError(t, site.Restart())
	site.Await(t, m, models.Running)
	clone := awaitClone(t, site, m)
	assert.Contains(t, site.HTTP(t, http.MethodGet, "/api/status", "").Body, `"live_events":true`)

	waiting := site.Dispatch(t, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(2)})
	site.AwaitRecord(t, waiting, func(m models.Record) bool { return m.Attention == models.AttentionCapacity })

	// The agent finishes while both sides are down, and the runner collects its
	// work with nobody asking.
	runner.Kill9()
	site.Kill9()
	require.NoError(t, os.WriteFile(filepath.Join(clone, "go"), nil, 0o600))
	require.NoError(t, runner.Start())
	branch := "bdx/" + harness.Issue(1)
	var work string
	harness.Eventually(t, func() (err error) {
		work, err = harness.Git(runnersDir, "show", branch+":work.txt")
		return err
	})
	assert.Equal(t, "once", work)

	require.NoError(t, site.Start())
	m = site.Await(t, m, models.Succeeded)
	assert.Equal(t, branch, m.Branch)
	assert.Contains(t, m.ResultSummary, "Finished.\n\nThe work is on branch "+branch)
	assert.Equal(t, new(int64(100)), m.Usage.InputTokens)
	assert.Equal(t, 1, strings.Count(stream(t, site, m), "in:"+clone))

	site.AwaitRecord(t, waiting, func(m models.Record) bool { return m.Attention == "" })
	_, err = site.Client.Cancel(t.Context(), waiting)
	require.NoError(t, err)
	site.Await(t, waiting, models.Cancelled)

	_, err = site.Client.FollowUp(t.Context(), m, harness.Script("say QUESTION: Anything else?"), "")
	require.NoError(t, err)
	m = site.Await(t, m, models.Succeeded)
	assert.Equal(t, models.AttentionQuestion, m.Attention)
	assert.Equal(t, new(int64(200)), m.Usage.InputTokens)

	require.NoError(t, runner.Stop())
	assert.False(t, strings.Contains(runner.Log()+harness.ReadTree(t, runner.DataDir), secret), "the runner kept the secret")
}

func TestRefusesToStartUnsafely(t *testing.T) {
	t.Parallel()
	dir, err := harness.WriteGitProject(t.TempDir(), 1)
	require.NoError(t, err)
	for setting, cause := range map[string]string{
		"BDX_AGENTS_SANDBOX=false":   "no sandbox",
		"BDX_RUNNER_SECRET=short":    "at least 32 characters",
		"BDX_DISPATCH_PROVIDER=none": "no agent to run",
	} {
		runner := prepare(t, dir)
		runner.Env = append(runner.Env, "BDX_OS_EXEC=1", setting)
		assert.ErrorContains(t, runner.Start(), cause, setting)
	}
}
