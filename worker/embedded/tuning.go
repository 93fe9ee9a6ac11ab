package embedded

import (
	"time"

	dc "go.temporal.io/server/common/dynamicconfig"
)

// unthrottled is a rate that one SQLite file cannot reach.
const unthrottled = 100_000

// tuning fits Temporal, whose defaults protect a shared cluster, to one
// process with one client.
var tuning = dc.StaticClient{
	// A task waits for its queue's next read, so these set the latency.
	dc.TransferProcessorMaxPollRPS.Key(): 1000,
	dc.TimerProcessorMaxPollRPS.Key():    1000,
	// No timer fires sooner than this, a margin for clocks that differ.
	dc.TimerProcessorMaxTimeShift.Key(): 20 * time.Millisecond,

	dc.MatchingNumTaskqueueReadPartitions.Key():  1,
	dc.MatchingNumTaskqueueWritePartitions.Key(): 1,
	dc.EnableEagerWorkflowStart.Key():            true,
	dc.EnableActivityEagerExecution.Key():        true,
	// A follow-up may start a mission's workflow again as soon as it ends.
	dc.WorkflowIdReuseMinimalInterval.Key(): time.Duration(0),

	dc.FrontendRPS.Key():                                         unthrottled,
	dc.FrontendMaxNamespaceRPSPerInstance.Key():                  unthrottled,
	dc.FrontendMaxNamespaceVisibilityRPSPerInstance.Key():        unthrottled,
	dc.FrontendMaxConcurrentLongRunningRequestsPerInstance.Key(): unthrottled,
	dc.FrontendPersistenceMaxQPS.Key():                           unthrottled,
	dc.HistoryRPS.Key():                                          unthrottled,
	dc.HistoryPersistenceMaxQPS.Key():                            unthrottled,
	dc.MatchingRPS.Key():                                         unthrottled,
	dc.MatchingPersistenceMaxQPS.Key():                           unthrottled,

	dc.TaskQueueScannerEnabled.Key():  false,
	dc.HistoryScannerEnabled.Key():    false,
	dc.EnableServerVersionCheck.Key(): false,
}
