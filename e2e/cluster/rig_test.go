// Package cluster tests several processes on PostgreSQL and a separate Temporal.
package cluster

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestMain(m *testing.M) { harness.Main(m) }

func startRunner(t *testing.T, onRun func(*fakerunner.Run)) *fakerunner.Runner {
	runner := fakerunner.Start(fakerunner.Options{OnRun: onRun})
	t.Cleanup(runner.Close)
	return runner
}

func finishAtOnce(run *fakerunner.Run) { run.Finish(fakerunner.Result{Summary: "done"}) }

func writeProject(t *testing.T, issues int) string {
	dir, err := harness.WriteProject(t.TempDir(), issues)
	require.NoError(t, err)
	return dir
}

func tackle(issue int) models.Request {
	return models.Request{Operation: models.OpTackle, IssueID: harness.Issue(issue), IdempotencyKey: fmt.Sprint("cluster-test-", issue)}
}

// start starts the sites together, as a deployment does.
func start(t *testing.T, sites ...harness.Site) {
	t.Helper()
	started := make(chan error)
	for _, s := range sites {
		go func() { started <- s.Start() }()
	}
	var failures []error
	for range sites {
		if err := <-started; err != nil {
			failures = append(failures, err)
		}
	}
	require.Empty(t, failures)
}

// awaitProvider waits until a server knows of a provider that it lacks itself.
func awaitProvider(t *testing.T, server harness.Site, id string) {
	t.Helper()
	harness.Eventually(t, func() error {
		status, err := server.Client.Status(t.Context())
		if err == nil && status.Dispatch.Provider != id {
			return fmt.Errorf("dispatch is %+v", status.Dispatch)
		}
		return err
	})
}

// refusal returns what a command that must fail prints.
func refusal(t *testing.T, s harness.Site, args ...string) string {
	t.Helper()
	out, err := s.Command(args...).CombinedOutput()
	require.Error(t, err, "%s", out)
	return string(out)
}
