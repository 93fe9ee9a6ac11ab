package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

// canary is valid as an id and as part of a URL, so that no check of form
// hides a leak.
const canary = "canary-7f3a9c1e5b2d4680-canary-e1d2c3b4"

func TestEchoedSecretIsKeptNowhere(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{Secret: canary}, "BDX_LOG_LEVEL=debug")
	missions := r.echoCanary(t)

	places := map[string]string{}
	paths := []string{"/api/status", "/api/console", "/api/missions", "/api/projects"}
	for _, m := range missions {
		paths = append(paths, dispatchPath(m), dispatchPath(m)+"/turns", dispatchPath(m)+"/stream")
		wire, err := r.history(t, m).Marshal() // in which payloads are plain bytes
		require.NoError(t, err)
		require.Contains(t, string(wire), m.ID)
		places["the history of "+m.ID] = string(wire)
	}
	for _, path := range paths {
		res := r.HTTP(t, http.MethodGet, path, "")
		require.Equal(t, http.StatusOK, res.Status, path)
		places["the answer to "+path] = fmt.Sprint(res)
	}
	for _, run := range r.runner.Runs() {
		places["the prompt of "+run.ID] = run.Name + run.Prompt
	}
	r.Kill9() // which leaves the write-ahead logs to be read too
	places["the log"] = r.Log()
	files := harness.ReadTree(t, r.DataDir)
	places["the data folder"], places["the home folder"] = files, harness.ReadTree(t, r.Home)

	require.True(t, strings.Contains(files, "the key is"), "stored text must be searchable for this test to mean anything")
	for place, text := range places {
		assert.False(t, strings.Contains(text, canary), "the secret is in %s", place)
	}
}

// echoCanary has the secret come back in every field that a runner fills in,
// and in a user's text. It returns the missions, all finished.
func (r *rig) echoCanary(t *testing.T) (missions []models.Record) {
	const echo = "the key is " + canary
	settle := func(m models.Record) {
		missions = append(missions, r.AwaitRecord(t, m, func(m models.Record) bool { return m.Status.Final() }))
	}
	for _, status := range []string{"succeeded", "failed"} {
		m := r.Dispatch(t, harness.Project, models.Request{Operation: models.OpFile, Title: echo, Notes: echo})
		r.run(t, m, 1).Finish(fakerunner.Result{
			Status: status, Summary: echo, Error: echo, IssueID: canary, PRURL: "https://github.com/example/" + canary + "/pull/1",
		})
		settle(m)
	}
	r.followUp(t, missions[0], echo)
	r.finish(t, missions[0], 2, "noted")

	for _, answer := range []fakerunner.Hook{
		fakerunner.Answer(http.StatusInternalServerError, echo),
		fakerunner.Answer(http.StatusOK, echo),
		fakerunner.Answer(http.StatusOK, fmt.Sprintf(`{"agent_id":%q}`, canary)),
	} {
		r.runner.Hook(fakerunner.Launch, answer)
		settle(r.tackle(t))
	}
	r.runner.Hook(fakerunner.Launch, fakerunner.Answer(http.StatusOK,
		fmt.Sprintf(`{"agent_id":"a","run_id":%q,"agent_url":"https://runner.invalid/%[1]s"}`, canary)))
	r.runner.Hook(fakerunner.LatestRun, fakerunner.Answer(http.StatusOK, `{"run_id":"r"}`))
	r.runner.Hook(fakerunner.Status, fakerunner.Answer(http.StatusOK, `{"status":"succeeded"}`))
	settle(r.tackle(t))
	return missions
}
