// Package devin tests the built binary against a stand-in for Devin.
package devin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakedevin"
	"bdx/e2e/harness"
	"bdx/models"
)

// crashDuring kills the server after the write that send causes has taken
// effect at Devin and before it is answered, and then starts it again.
func crashDuring(t *testing.T, site harness.Site, api *fakedevin.API, send func()) {
	acted := make(chan struct{})
	api.Hook(func(w http.ResponseWriter, req *http.Request, serve http.Handler) {
		if req.Method == http.MethodGet {
			serve.ServeHTTP(w, req)
			return
		}
		serve.ServeHTTP(httptest.NewRecorder(), req)
		close(acted)
		<-req.Context().Done()
	})
	send()
	<-acted
	site.Kill9()
	api.Hook(nil)
	require.NoError(t, site.Start())
}

func TestOneSessionThroughCrashes(t *testing.T) {
	api := fakedevin.Start(t, nil)
	dir, err := harness.WriteProject(t.TempDir(), 1)
	require.NoError(t, err)
	site := harness.Start(t, dir, append(api.Env(), "BDX_LOG_LEVEL=debug", "BDX_DISPATCH_DEVIN_REQUESTS_PER_SECOND=100",
		fmt.Sprintf(`BDX_TACKLE_REPOSITORIES={%q:{"url":%q}}`, harness.Project, harness.RepositoryURL))...)

	var m models.Record
	crashDuring(t, site, api, func() {
		m = site.Dispatch(t, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(1)})
	})
	session := api.Sessions()[0]
	assert.Equal(t, session.URL(), site.Await(t, m, models.Running).AgentURL)
	assert.Equal(t, []string{}, session.Created.SecretIDs)
	assert.Equal(t, []string{"example/shop"}, session.Created.Repos)

	session.Say("The key is "+fakedevin.Key, "Which colour?")
	session.Set("running", "waiting_for_user")
	assert.Equal(t, models.AttentionQuestion, site.Await(t, m, models.Succeeded).Attention)

	crashDuring(t, site, api, func() {
		_, err := site.Client.FollowUp(t.Context(), m, "Blue.", "")
		require.NoError(t, err)
	})
	site.Await(t, m, models.Launched)
	session.OpenPullRequest(harness.RepositoryURL + "/pull/7")
	session.Set("running", "finished")
	session.Say("It is blue.")
	m = site.Await(t, m, models.Succeeded)
	assert.Equal(t, harness.RepositoryURL+"/pull/7", m.GitPRURL)
	assert.Empty(t, m.Attention)
	assert.Equal(t, []string{"Which colour?", "It is blue."}, site.Said(t, m, models.FromAgent))
	assert.Len(t, api.Sessions(), 1)
	assert.Len(t, session.Messages(), 5, "the prompt, one follow-up and three replies")

	stream := site.HTTP(t, http.MethodGet, "/api/projects/"+m.ProjectID+"/dispatch/"+m.ID+"/stream?follow=false", "").Body
	assert.Equal(t, 1, strings.Count(stream, "The key is"))
	places := map[string]string{"the stream": stream, "the console": site.HTTP(t, http.MethodGet, "/api/console", "").Body}
	site.Kill9()
	places["the log"], places["the prompt"] = site.Log(), session.Created.Prompt
	places["the data folder"] = harness.ReadTree(t, site.DataDir)
	require.True(t, strings.Contains(places["the data folder"], "The key is"), "stored text must be searchable")
	for place, text := range places {
		assert.False(t, strings.Contains(text, fakedevin.Key), "the key is in %s", place)
	}
}
