package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

const submitPath = "/api/projects/" + harness.Project + "/dispatch"

func TestDispatch(t *testing.T) {
	t.Parallel()
	r := newRig(t, fakerunner.Options{})

	t.Run("a tackle and its follow-up reach the runner and come back", func(t *testing.T) {
		m, run := r.running(t)
		assert.Equal(t, &fakerunner.Repository{URL: harness.RepositoryURL, StartingRef: "main"}, run.Repository)
		assert.True(t, run.AutoCreatePR)
		assert.Contains(t, run.Prompt, "Issue id: "+m.IssueID)

		pr := harness.RepositoryURL + "/pull/7"
		run.Finish(fakerunner.Result{Summary: "fixed", PRURL: pr, DurationMS: 1200})
		m = r.Await(t, m, models.Succeeded)
		assert.Equal(t, pr, m.GitPRURL)
		assert.Equal(t, new(int64(1200)), m.DurationMS)

		r.followUp(t, m, "add a test")
		assert.Equal(t, "add a test", r.run(t, m, 2).Prompt)
		r.finish(t, m, 2, "added")
		assert.Equal(t, []string{"fixed", "added"}, r.Said(t, m, models.FromAgent))
	})

	t.Run("twenty equal requests launch one agent", func(t *testing.T) {
		issue := r.freshIssue()
		statuses, missions := r.race(t, func(int) string { return tackleBody(issue, "the-same-key") })
		assert.Equal(t, map[int]int{http.StatusCreated: 1, http.StatusOK: 19}, statuses)
		r.requireOneLaunch(t, missions)
	})

	t.Run("twenty different requests for one issue launch one agent", func(t *testing.T) {
		issue := r.freshIssue()
		statuses, missions := r.race(t, func(n int) string { return tackleBody(issue, fmt.Sprint("own-key-", n)) })
		assert.Equal(t, map[int]int{http.StatusCreated: 1, http.StatusConflict: 19}, statuses)
		r.requireOneLaunch(t, missions)
	})

	t.Run("a cancel during the launch stops what the launch started", func(t *testing.T) {
		var m models.Record
		release := r.holdOne(t, fakerunner.Launch, fakerunner.BeforeAnswering, func() { m = r.tackle(t) })
		r.cancel(t, m)
		release()
		r.Await(t, m, models.Cancelled)
		assert.True(t, r.run(t, m, 1).Cancelled())
	})

	t.Run("a retry is a new mission linked to the old", func(t *testing.T) {
		m, run := r.running(t)
		run.Finish(fakerunner.Result{Status: "failed", Error: "the tests broke"})
		assert.Equal(t, "the tests broke", r.Await(t, m, models.Failed).ErrorMessage)
		again, err := r.Client.Retry(t.Context(), m, "")
		require.NoError(t, err)
		assert.Equal(t, m.ID, again.RetryOf)
		r.finish(t, again, 1, "second try")
	})

	t.Run("bad input names its field and stores nothing", func(t *testing.T) {
		before := r.missionCount(t)
		for body, named := range map[string]string{
			`{"operation":"file","idempotency_key":"short","notes":"n"}`:                  "idempotency_key",
			`{"operation":"file","idempotency_key":"long-enough","notes":" "}`:            "notes",
			`{"operation":"file","idempotency_key":"long-enough","notes":"n","model":""}`: "model",
			`{"operation":"file","priority":"high"}`:                                      "priority",
			`{"operation":`:                                                               "JSON",
		} {
			res := r.HTTP(t, http.MethodPost, submitPath, body)
			assert.Equal(t, http.StatusBadRequest, res.Status, body)
			var refusal api.ErrorEnvelope
			require.NoError(t, json.Unmarshal([]byte(res.Body), &refusal))
			assert.ErrorContains(t, refusal.Error, named)
		}
		assert.Equal(t, before, r.missionCount(t))
	})

	t.Run("the CLI tackles and cancels by issue id", func(t *testing.T) {
		issue := r.freshIssue()
		printed := r.CLI(t, "tackle", issue)
		list, err := r.Client.Missions(t.Context(), api.MissionQuery{IssueID: issue})
		require.NoError(t, err)
		require.Len(t, list.Missions, 1)
		m := r.Await(t, list.Missions[0].Record, models.Running)
		assert.Contains(t, printed, m.ID)
		r.CLI(t, "cancel", issue)
		r.Await(t, m, models.Cancelled)
	})
}

func tackleBody(issue, key string) string {
	return fmt.Sprintf(`{"operation":"tackle","issue_id":%q,"idempotency_key":%q}`, issue, key)
}

// race posts twenty bodies at once. It counts the answers by status, and
// returns the distinct missions among them.
func (r *rig) race(t *testing.T, body func(n int) string) (statuses map[int]int, missions map[string]models.Record) {
	answers := make([]harness.Response, 20)
	var posts sync.WaitGroup
	for n := range answers {
		posts.Go(func() { answers[n] = r.HTTP(t, http.MethodPost, submitPath, body(n)) })
	}
	posts.Wait()
	statuses, missions = map[int]int{}, map[string]models.Record{}
	for _, answer := range answers {
		var accepted api.RequestEnvelope
		require.NoError(t, json.Unmarshal([]byte(answer.Body), &accepted))
		if statuses[answer.Status]++; accepted.Request.ID != "" {
			missions[accepted.Request.ID] = accepted.Request
		}
	}
	return statuses, missions
}

func (r *rig) requireOneLaunch(t *testing.T, missions map[string]models.Record) {
	require.Len(t, missions, 1)
	for _, m := range missions {
		r.awaitWorkflow(t, r.finish(t, m, 1, "done"))
		require.Len(t, r.runs(m), 1)
	}
}

func (r *rig) missionCount(t *testing.T) int {
	list, err := r.Client.Missions(t.Context(), api.MissionQuery{})
	require.NoError(t, err)
	return list.Total
}
