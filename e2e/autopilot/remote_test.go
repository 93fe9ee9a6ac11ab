package autopilot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestAnAgentThatMayHaveStartedIsNotReplaced(t *testing.T) {
	t.Parallel()
	runner := fakerunner.Start(fakerunner.Options{})
	t.Cleanup(runner.Close)
	runner.Hook(fakerunner.Launch, fakerunner.HangUp)
	r := prepare(t)
	r.issue("a", "")
	r.start(harness.WebhookEnv(runner, "demo")...)
	r.fly("--no-verify")
	assert.Contains(t, node(r.awaitState(models.AutopilotFinished), "a").Detail, "launch outcome unknown")
	assert.Equal(t, 1, runner.Calls(fakerunner.Launch))
}
