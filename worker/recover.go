package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"golang.org/x/sync/errgroup"

	"bdx/activities"
	"bdx/models"
)

// visibilityLag is how late a closed workflow may show in Temporal's lists.
const visibilityLag = time.Minute

const (
	runningQuery = "WorkflowType = '" + models.MissionWorkflow + "' AND ExecutionStatus = 'Running'"
	closedQuery  = "WorkflowType = '" + models.MissionWorkflow + "' AND ExecutionStatus = '%s' AND CloseTime > '%s'"
)

// resume takes up missions that nothing in this process is working on, such as
// those that were unfinished when the last one ended. Where that finds no
// activity to interrupt, the workflow is woken or started afresh.
func (r *reconciler) resume(ctx context.Context, unfinished []models.Record) {
	r.report(ctx, inLanes(unfinished, func(m models.Record) error {
		if r.interrupt(ctx, m) {
			return nil
		}
		return r.waker.signal(ctx, m, signalFor(m))
	}))
}

// resumeEnded frees the workflows of missions that were over by the given time,
// and whose process ended before it could tell Temporal. A follow-up would wait
// behind their orphans.
func (r *reconciler) resumeEnded(ctx context.Context, unfinished []models.Record, at time.Time) error {
	resumed := make(map[string]bool, len(unfinished))
	for _, m := range unfinished {
		resumed[m.ID] = true
	}
	return r.eachWorkflow(ctx, runningQuery, func(info *workflowpb.WorkflowExecutionInfo) error {
		if id := info.GetExecution().GetWorkflowId(); !resumed[id] && info.GetStartTime().AsTime().Before(at) {
			r.interrupt(ctx, models.Record{ID: id})
		}
		return nil
	})
}

// resumeUnfollowed makes up for a task that Temporal handed out and this process
// never got, as when an answer timed out. A held mission needs no waking.
func (r *reconciler) resumeUnfollowed(ctx context.Context) error {
	unfollowed, err := r.missions.Unfollowed(ctx, auditEvery)
	return errors.Join(err, inLanes(unfollowed, func(m models.Record) error {
		if r.interrupt(ctx, m) || m.Status == models.Queued && m.WaitReason != "" {
			return nil
		}
		return r.waker.signal(ctx, m, signalFor(m))
	}))
}

// interrupt fails a mission's orphaned activities, and reports whether that is
// enough to move it on. Temporal then retries them now and not at their
// timeouts, which is safe because an embedded one has no other worker.
func (r *reconciler) interrupt(ctx context.Context, m models.Record) bool {
	fail := func(activityID string) bool {
		return r.client.CompleteActivityByID(ctx, models.Namespace, m.ID, "", activityID, nil, activities.Interrupted()) == nil
	}
	running := fail(models.RunActivityID)
	if m.Status.Started() && !m.CancelRequested {
		return running
	}
	// Even a Cancel whose effect was committed holds up the workflow's next step.
	cancelling := fail(models.CancelActivityID)
	return running && (cancelling || !m.CancelRequested)
}

func inLanes(missions []models.Record, do func(models.Record) error) error {
	var g errgroup.Group
	g.SetLimit(lanes)
	for _, m := range missions {
		g.Go(func() error { return do(m) })
	}
	return g.Wait()
}

// sweepClosed restarts the workflows of live missions that closed without
// running to their end. A terminated one was an operator's cancel.
func (r *reconciler) sweepClosed(ctx context.Context) error {
	began, handled := time.Now(), map[string]bool{}
	since := r.closedSince
	if since.IsZero() {
		since = time.Unix(0, 0)
	}
	// Asked for several statuses at once, Temporal's SQL reads every workflow it keeps.
	for _, status := range []string{"Terminated", "Failed", "TimedOut"} {
		query := fmt.Sprintf(closedQuery, status, since.UTC().Format(time.RFC3339))
		if err := r.eachWorkflow(ctx, query, func(info *workflowpb.WorkflowExecutionInfo) error {
			runID := info.GetExecution().GetRunId()
			if handled[runID] = true; r.handled[runID] {
				return nil
			}
			return r.restart(ctx, info)
		}); err != nil {
			return err
		}
	}
	r.closedSince, r.handled = began.Add(-visibilityLag), handled
	return nil
}

func (r *reconciler) restart(ctx context.Context, closed *workflowpb.WorkflowExecutionInfo) error {
	id := closed.GetExecution().GetWorkflowId()
	m, err := r.missions.Store.Read(ctx).Mission(id)
	switch {
	case models.CodeOf(err) == models.NotFound:
		return nil
	case err != nil || m.Status.Final():
		return err
	case closed.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_TERMINATED:
		return r.waker.signal(ctx, m.Record, signalFor(m.Record))
	}
	if err := r.missions.RecordCancel(ctx, id, closed.GetCloseTime().AsTime()); err != nil {
		return err
	}
	return r.waker.signal(ctx, m.Record, models.SignalCancel)
}

// restartMissing starts the workflows that live missions lack altogether, as
// after one is deleted. A count spares it the listing when none can be missing.
func (r *reconciler) restartMissing(ctx context.Context, live int) error {
	count, err := r.client.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: runningQuery})
	if err != nil || count.GetCount() >= int64(live) {
		return err
	}
	return r.startMissing(ctx, auditEvery)
}

// startMissing starts a workflow for each unfinished mission that has none, and
// has not changed for the given time.
func (r *reconciler) startMissing(ctx context.Context, quiet time.Duration) error {
	running := map[string]bool{}
	if err := r.eachWorkflow(ctx, runningQuery, func(info *workflowpb.WorkflowExecutionInfo) error {
		running[info.GetExecution().GetWorkflowId()] = true
		return nil
	}); err != nil {
		return err
	}
	missions, err := r.missions.Store.Read(ctx).UnfinishedMissions()
	for _, m := range missions {
		if !running[m.ID] && r.missions.Serves(m) && time.Since(m.UpdatedAt) > quiet && !r.waker.waking(m.ID) {
			r.waker.Signal(m, signalFor(m))
		}
	}
	return err
}

func (r *reconciler) eachWorkflow(ctx context.Context, query string, visit func(*workflowpb.WorkflowExecutionInfo) error) error {
	for req := (&workflowservice.ListWorkflowExecutionsRequest{Query: query}); ; {
		page, err := r.client.ListWorkflow(ctx, req)
		if err != nil {
			return err
		}
		for _, info := range page.GetExecutions() {
			if err := visit(info); err != nil {
				return err
			}
		}
		if req.NextPageToken = page.GetNextPageToken(); len(req.NextPageToken) == 0 {
			return nil
		}
	}
}
