package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"

	"bdx/activities/tools"
	"bdx/models"
	"bdx/models/store"
)

// KeepShare does this process's part in a cluster until ctx ends: it frees the
// claims that it has let fall, and keeps to its share of each request budget.
func (w *Worker) KeepShare(ctx context.Context) error {
	w.reconciler.onMachines(ctx, func(machines []models.Machine) error {
		w.missions.ShareBudgets(machines)
		return w.missions.DropIdleClaims(ctx)
	})
	return nil
}

// TendCluster sees to what absent machines leave behind, until ctx ends. One
// machine is enough for it.
func (w *Worker) TendCluster(ctx context.Context) error {
	r, cleared := w.reconciler, map[string]time.Time{}
	r.onMachines(ctx, func(machines []models.Machine) error {
		if err := w.missions.TendStranded(ctx); err != nil {
			return err
		}
		for _, m := range machines {
			if m.State != models.MachineGivenUp {
				delete(cleared, m.Name)
			} else if time.Since(cleared[m.Name]) > auditEvery {
				cleared[m.Name] = time.Now()
				if err := errors.Join(tools.EndOn(ctx, w.missions.Store, m.Name), r.clearQueue(ctx, m.Name)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return nil
}

// onMachines calls do whenever the machines change, and at every sweep.
func (r *reconciler) onMachines(ctx context.Context, do func([]models.Machine) error) {
	changed, stop := r.missions.Store.Subscribe(store.TopicMachines)
	defer stop()
	for ctx.Err() == nil {
		machines, err := r.missions.Store.Read(ctx).Machines()
		if err == nil {
			err = do(machines)
		}
		r.report(ctx, err)
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(sweepEvery):
		}
	}
}

// clearQueue ends the workflows that wait for a machine that was given up, so
// that their ids are free for wherever their rows now belong.
func (r *reconciler) clearQueue(ctx context.Context, machine string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	query := fmt.Sprintf("TaskQueue = '%s' AND ExecutionStatus = 'Running'", models.MachineQueue(machine))
	return r.eachWorkflow(ctx, query, func(info *workflowpb.WorkflowExecutionInfo) error {
		err := r.client.TerminateWorkflow(ctx, info.GetExecution().GetWorkflowId(), info.GetExecution().GetRunId(), "its machine was given up")
		if _, over := errors.AsType[*serviceerror.NotFound](err); over {
			return nil
		}
		return err
	})
}
