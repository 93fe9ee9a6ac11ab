package devin_test

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/providers"
	"bdx/activities/providers/devin"
	"bdx/activities/providers/providertest"
	"bdx/config"
	"bdx/e2e/fakedevin"
	"bdx/models"
)

func open(t *testing.T, api *fakedevin.API) *devin.Provider {
	p, err := devin.New(config.Devin{URL: api.URL + "/", OrgID: fakedevin.Org, APIKey: config.NewSecret(fakedevin.Key), RequestsPerSecond: 1000})
	require.NoError(t, err)
	return p
}

func newJob(previous providers.Handle) providers.Job {
	return providers.Job{Key: rand.Text(), ClaimedAt: time.Now(), Name: "Tackle", Prompt: "Work.", Previous: previous}
}

// launched returns a provider with one session at work.
func launched(t *testing.T) (*fakedevin.API, *devin.Provider, providers.Handle) {
	api := fakedevin.Start(t, nil)
	p := open(t, api)
	h, err := p.Launch(t.Context(), newJob(providers.Handle{}))
	require.NoError(t, err)
	return api, p, h
}

func status(t *testing.T, p *devin.Provider, h providers.Handle) providers.Report {
	report, err := p.Status(t.Context(), h)
	require.NoError(t, err)
	return report
}

func TestConformance(t *testing.T) {
	providertest.Run(t, func(t *testing.T) providertest.Subject {
		api := fakedevin.Start(t, func(s *fakedevin.Session, text string) {
			switch {
			case strings.HasPrefix(text, string(providertest.Succeed)):
				s.Say("Reading.", "Editing.", "Done.")
				s.Set("running", "finished")
			case strings.HasPrefix(text, string(providertest.Fail)):
				s.Set("error", "")
			}
		})
		return providertest.Subject{
			Open:    func() providers.Provider { return open(t, api) },
			Arrange: func(job *providers.Job, script providertest.Script) { job.Prompt = string(script) },
			Secret:  fakedevin.Key,
		}
	})
}

func TestEachStateHasOneMeaning(t *testing.T) {
	api, p, h := launched(t)
	for state, want := range map[string]models.Status{
		"new/": models.Launched, "claimed/": models.Launched, "resuming/finished": models.Launched,
		"running/working": models.Running, "running/waiting_for_approval": models.Running, "unheard_of/": models.Running,
		"running/finished": models.Succeeded, "exit/finished": models.Succeeded, "running/waiting_for_user": models.Succeeded,
		"exit/": models.Failed, "error/finished": models.Failed, "suspended/error": models.Failed,
		"suspended/inactivity": models.Failed, "suspended/total_session_limit_exceeded": models.Failed,
		"suspended/payment_declined": models.Failed, "suspended/out_of_credits": models.Queued,
		"suspended/usage_limit_exceeded": models.Queued,
	} {
		state, detail, _ := strings.Cut(state, "/")
		api.Sessions()[0].Set(state, detail)
		got := status(t, p, h)
		assert.Equal(t, want, got.Status, "%s %s", state, detail)
		assert.Equal(t, want == models.Failed, got.Error != "", detail)
		assert.Equal(t, detail == "waiting_for_user", got.Question, detail)
		assert.Equal(t, detail == "waiting_for_approval", got.Stalled != "", detail)
	}
}

func TestWaitingAfterAPullRequestIsAQuestionOnlyIfItAsksOne(t *testing.T) {
	api, p, h := launched(t)
	s := api.Sessions()[0]
	s.Set("running", "waiting_for_user")
	s.Say("I need the schema.")
	assert.True(t, status(t, p, h).Question)
	s.OpenPullRequest("https://github.com/acme/shop/pull/1")
	for said, asks := range map[string]bool{
		"Done; see https://ci.example/run?id=1.": false, "Shall I rename it too?": true, "**Keep the old name?** I can do either.": true,
	} {
		s.Say(said)
		assert.Equal(t, asks, status(t, p, h).Question, said)
	}
}

func TestFollowUpIsNotTheLastRunsFinish(t *testing.T) {
	api, p, first := launched(t)
	s := api.Sessions()[0]
	s.Say("First answer.")
	s.Set("running", "finished")

	for _, age := range []time.Duration{0, time.Hour} {
		job := newJob(first)
		job.ClaimedAt = job.ClaimedAt.Add(-age)
		h, err := p.FollowUp(t.Context(), job)
		require.NoError(t, err)
		waiting := status(t, p, h)
		assert.Equal(t, models.Launched, waiting.Status)
		assert.Equal(t, age > 0, waiting.Stalled != "")

		s.Say("Next answer.")
		assert.Equal(t, providers.Report{Status: models.Succeeded, Summary: "Next answer."}, status(t, p, h))
	}
}

func TestAbsenceCountsOnlyOnceSettled(t *testing.T) {
	_, p, first := launched(t)
	for _, previous := range []providers.Handle{{}, first} {
		job := newJob(previous)
		_, err := p.Adopt(t.Context(), job)
		require.Error(t, err)
		assert.NotErrorIs(t, err, providers.ErrUnknownRun)

		job.ClaimedAt = job.ClaimedAt.Add(-time.Hour)
		_, err = p.Adopt(t.Context(), job)
		assert.ErrorIs(t, err, providers.ErrUnknownRun)
	}

	job := newJob(first)
	sent, err := p.FollowUp(t.Context(), job)
	require.NoError(t, err)
	adopted, err := p.Adopt(t.Context(), job)
	require.NoError(t, err)
	assert.Equal(t, sent, adopted)
}

func TestCancelSparesAFinishedSession(t *testing.T) {
	api, p, h := launched(t)
	api.Sessions()[0].Set("running", "finished")
	require.NoError(t, p.Cancel(t.Context(), h))
	next, err := p.FollowUp(t.Context(), newJob(h))
	require.NoError(t, err)

	require.NoError(t, p.Cancel(t.Context(), next))
	assert.Equal(t, models.Cancelled, status(t, p, next).Status)
	_, err = p.FollowUp(t.Context(), newJob(next))
	assert.ErrorIs(t, err, providers.ErrRefused)
}

func TestRateLimitPausesEveryRequest(t *testing.T) {
	api, p, h := launched(t)
	requests := 0
	api.Hook(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		requests++
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	_, err := p.Launch(t.Context(), newJob(providers.Handle{}))
	assert.ErrorIs(t, err, providers.ErrNotSent)
	_, err = p.Status(t.Context(), h)
	assert.ErrorIs(t, err, providers.ErrNotSent)
	assert.Equal(t, 1, requests)
}

func TestInactiveWithoutUsableConfiguration(t *testing.T) {
	for code, cfg := range map[string]config.Devin{
		"devin_url_invalid": {URL: "http://devin.invalid"},
		"devin_org_missing": {URL: "https://devin.invalid", OrgID: "../org"},
		"devin_key_missing": {URL: "https://devin.invalid", OrgID: "org-1"},
	} {
		_, err := devin.New(cfg)
		var inactive *providers.InactiveError
		require.ErrorAs(t, err, &inactive)
		assert.Equal(t, code, inactive.Code)
	}
}
