package worker

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/testsuite"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"bdx/e2e/pgtest"
	"bdx/models/store"
	"bdx/models/store/storetest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestAChoreRunsOnlyOnItsMachine(t *testing.T) {
	s := storetest.Join(t, pgtest.Database(t), "here")
	for machine, allowed := range map[string]bool{"here": true, "": true, "there": false} {
		w := &Worker{reconciler: &reconciler{waker: NewWaker(nil, s, slog.Default())}}
		w.Watch(Chore{Workflow: "Chore"})
		Place(w, "Chore", func(store.Reader, string) (string, error) { return machine, nil })

		ran, env := false, new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
		act := func() error { ran = true; return nil }
		env.SetWorkerOptions(sdk.Options{Interceptors: []interceptor.WorkerInterceptor{&placeGuard{reconciler: w.reconciler}}, DeadlockDetectionTimeout: time.Minute})
		env.SetTestTimeout(time.Minute)
		env.RegisterActivity(act)
		env.RegisterWorkflowWithOptions(func(ctx workflow.Context) error {
			return workflow.ExecuteActivity(workflow.WithStartToCloseTimeout(ctx, time.Minute), act).Get(ctx, nil)
		}, workflow.RegisterOptions{Name: "Chore"})
		env.ExecuteWorkflow("Chore")
		assert.Equal(t, allowed, ran, machine)
		assert.Equal(t, allowed, env.GetWorkflowError() == nil, machine)
	}
}
