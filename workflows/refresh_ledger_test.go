package workflows_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/worker"

	"bdx/workflows"
)

func TestRefreshLedgerReplays(t *testing.T) {
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflow(workflows.RefreshLedger)
	require.NoError(t, replayer.ReplayWorkflowHistoryFromJSONFile(nil, "testdata/refresh_ledger/read.json"))
}
