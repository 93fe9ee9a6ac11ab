package webhook_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/providers"
	"bdx/activities/providers/providertest"
	"bdx/activities/providers/webhook"
	"bdx/activities/providers/webhook/contract"
	"bdx/config"
	"bdx/e2e/fakerunner"
	"bdx/models"
)

func open(t *testing.T, runner *fakerunner.Runner) *webhook.Provider {
	p, err := webhook.New(config.Webhook{URL: runner.URL + "/", Secret: config.NewSecret(runner.Secret)})
	require.NoError(t, err)
	return p
}

func TestConformance(t *testing.T) {
	for name, noRunID := range map[string]bool{"with run ids": false, "without": true} {
		t.Run(name, func(t *testing.T) {
			providertest.Run(t, func(t *testing.T) providertest.Subject {
				runner := fakerunner.Start(fakerunner.Options{NoRunID: noRunID, OnRun: func(run *fakerunner.Run) {
					switch providertest.Script(run.Prompt) {
					case providertest.Succeed:
						run.Finish(fakerunner.Result{Summary: "Done."})
					case providertest.Fail:
						run.Finish(fakerunner.Result{Status: "failed", Error: "It broke."})
					}
				}})
				t.Cleanup(runner.Close)
				return providertest.Subject{
					Open:    func() providers.Provider { return open(t, runner) },
					Arrange: func(job *providers.Job, script providertest.Script) { job.Prompt = string(script) },
					Secret:  runner.Secret,
				}
			})
		})
	}
}

func TestSignatureVector(t *testing.T) {
	path := "/beadsmith" + contract.Path("agents", "a:1", "latest-run")
	assert.Equal(t, "v1=10baf0fe0c43f0a3d0baf834e180f0a4a002fd06175f33e0a31ccddeb15002f0",
		contract.Signature(strings.Repeat("a", 32), "1700000000", "GET", path, nil))
}

// Only an answer that proves nothing started may say so.
func TestLaunchFailuresSayWhatIsKnown(t *testing.T) {
	runner := fakerunner.Start(fakerunner.Options{})
	defer runner.Close()
	for name, c := range map[string]struct {
		hook    fakerunner.Hook
		refused bool
	}{
		"400":          {fakerunner.Answer(400, runner.Secret), true},
		"307":          {fakerunner.Answer(307, ""), true},
		"504":          {fakerunner.Answer(504, ""), false},
		"hang-up":      {fakerunner.HangUp, false},
		"garbage":      {fakerunner.Answer(200, runner.Secret), false},
		"climbing id":  {fakerunner.Answer(200, `{"agent_id":".."}`), false},
		"secret as id": {fakerunner.Answer(200, `{"agent_id":"`+runner.Secret+`"}`), false},
	} {
		runner.Hook(fakerunner.Launch, c.hook)
		_, err := open(t, runner).Launch(t.Context(), providers.Job{Name: "n", Prompt: "p"})
		require.Error(t, err, name)
		assert.Equal(t, c.refused, errors.Is(err, providers.ErrRefused), name)
		assert.NotErrorIs(t, err, providers.ErrNotSent, name)
		assert.NotContains(t, err.Error(), runner.Secret, name)
	}
	runner.Down()
	_, err := open(t, runner).Launch(t.Context(), providers.Job{Name: "n", Prompt: "p"})
	assert.ErrorIs(t, err, providers.ErrNotSent)
}

func TestSlipInAnOptionalFieldKeepsTheEnding(t *testing.T) {
	runner := fakerunner.Start(fakerunner.Options{})
	defer runner.Close()
	runner.Hook(fakerunner.Status, fakerunner.Answer(200, `{"status":"succeeded","summary":"ok","duration_ms":1.5,"pr_url":7,"error":null,"extra":[]}`))
	report, err := open(t, runner).Status(t.Context(), providers.Handle{AgentID: "a", RunID: "r"})
	require.NoError(t, err)
	assert.Equal(t, providers.Report{Status: models.Succeeded, RunID: "r", Summary: "ok"}, report)
}

func TestInactiveWithoutUsableConfiguration(t *testing.T) {
	good := config.NewSecret(strings.Repeat("s", 32))
	for _, c := range []struct {
		cfg  config.Webhook
		code string
	}{
		{config.Webhook{Secret: good}, "webhook_url_invalid"},
		{config.Webhook{URL: "http://runner.example.com", Secret: good}, "webhook_url_invalid"},
		{config.Webhook{URL: "https://u:p@runner.example.com", Secret: good}, "webhook_url_invalid"},
		{config.Webhook{URL: "https://runner.example.com?x", Secret: good}, "webhook_url_invalid"},
		{config.Webhook{URL: "https://runner.example.com"}, "webhook_secret_missing"},
		{config.Webhook{URL: "https://runner.example.com", Secret: config.NewSecret("short")}, "webhook_secret_missing"},
	} {
		_, err := webhook.New(c.cfg)
		var inactive *providers.InactiveError
		require.ErrorAs(t, err, &inactive)
		assert.Equal(t, c.code, inactive.Code)
	}
}
