package embedded

import (
	"time"

	dc "go.temporal.io/server/common/dynamicconfig"
)

const (
	// unthrottled is a rate that one SQLite file cannot reach.
	unthrottled = 100_000
	checkpoint  = 5 * time.Second
)

// tuning fits Temporal, whose defaults protect a shared cluster, to one
// process with one client.
var tuning = dc.StaticClient{
	// A task waits for its queue's next read, so this sets the latency.
	dc.TransferProcessorMaxPollRPS.Key(): 1000,
	// Timers are mostly timeouts that come to nothing, and cheaper in batches.
	dc.TimerProcessorMaxPollRPS.Key(): 50,
	// No timer fires sooner than this, a margin for clocks that differ.
	dc.TimerProcessorMaxTimeShift.Key(): 20 * time.Millisecond,

	// A restart repeats the tasks that were done since the last checkpoint.
	dc.TransferProcessorUpdateAckInterval.Key():   checkpoint,
	dc.TimerProcessorUpdateAckInterval.Key():      checkpoint,
	dc.VisibilityProcessorUpdateAckInterval.Key(): checkpoint,

	// Each pool would have 512 goroutines, to take turns on one connection.
	dc.TransferProcessorSchedulerWorkerCount.Key():               16,
	dc.TimerProcessorSchedulerWorkerCount.Key():                  8,
	dc.MemoryTimerProcessorSchedulerWorkerCount.Key():            2,
	dc.VisibilityProcessorSchedulerWorkerCount.Key():             2,
	dc.ReplicationProcessorSchedulerWorkerCount.Key():            1,
	dc.ReplicationLowPriorityProcessorSchedulerWorkerCount.Key(): 1,
	// By default 128,000 workflows stay in memory, ended ones too: gigabytes.
	dc.HistoryCacheHostLevelMaxSize.Key():     2048,
	dc.EventsHostLevelCacheMaxSizeBytes.Key(): 8 << 20,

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
