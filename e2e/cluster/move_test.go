package cluster

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestMovingIntoACluster(t *testing.T) {
	t.Parallel()
	c, runner := harness.NewCluster(t), startRunner(t, nil)
	site := harness.Start(t, writeProject(t, 3), harness.WebhookEnv(runner, harness.Project)...)
	done := site.Await(t, site.Dispatch(t, harness.Project, tackle(1)), models.Running)
	finishAtOnce(runner.Runs()[0])
	site.Await(t, done, models.Succeeded)
	live := site.Await(t, site.Dispatch(t, harness.Project, tackle(2)), models.Running)
	token, alone := site.Token, slices.Clone(site.Env)
	assert.Contains(t, refusal(t, site, "worker"), "a separate worker needs PostgreSQL")

	site.Env, site.SecretsDir = append(site.Env, c.Env...), c.SecretsDir
	joined := site.Env
	assert.Contains(t, refusal(t, site, "move"), "another bdx server is using the data folder")
	require.NoError(t, site.Stop())
	require.ErrorContains(t, site.Start(), "run `bdx move`")
	assert.Contains(t, site.CLI(t, "move"), "Moved and compared")
	assert.Contains(t, refusal(t, site, "move"), "already used this PostgreSQL database")
	site.Env = alone
	require.ErrorContains(t, site.Start(), "has been moved into PostgreSQL")

	site.Env = joined
	require.NoError(t, site.Start())
	assert.Equal(t, token, site.Token)
	assert.Equal(t, done.ID, site.Dispatch(t, harness.Project, tackle(1)).ID)
	assert.Equal(t, []string{"done"}, site.Said(t, done, models.FromAgent))
	runner.Runs()[1].Finish(fakerunner.Result{Summary: "after the move"})
	assert.Equal(t, "after the move", site.Await(t, live, models.Succeeded).ResultSummary)
	assert.Len(t, runner.Runs(), 2)

	t.Run("Temporal's UI shows the cluster's workflows", func(t *testing.T) {
		harness.Eventually(t, func() error {
			if res := site.HTTP(t, http.MethodGet, "/temporal/api/v1/namespaces/default/workflows/"+live.ID, ""); res.Status != http.StatusOK {
				return models.Errorf(models.Unavailable, "%s", res.Body)
			}
			return nil
		})
	})

	for fix, setting := range map[string]string{
		"an embedded Temporal serves only one process": "BDX_TEMPORAL_ADDRESS=",
		"a different Temporal or namespace":            "BDX_TEMPORAL_NAMESPACE=other",
		"temporal operator namespace create":           "BDX_TEMPORAL_NAMESPACE=missing",
		"set BDX_SECRETS_DIR":                          "BDX_SECRETS_DIR=",
		"its form is postgres://":                      "BDX_DATABASE_URL=mysql://bdx:hunter2@127.0.0.1/bdx",
	} {
		t.Run("refuses and says "+fix, func(t *testing.T) {
			err := c.Machine(t, "serve", setting).Start()
			require.ErrorContains(t, err, fix)
			assert.NotContains(t, err.Error(), "hunter2")
		})
	}
}
