package worker

import (
	"context"
	"slices"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"

	"bdx/activities"
	"bdx/models"
)

// placeGuard fails a chore's workflow on a machine that it no longer belongs to,
// as after a move or once its folder is linked elsewhere. The chore then starts
// it again on the right one.
type placeGuard struct {
	interceptor.WorkerInterceptorBase
	reconciler *reconciler
}

func (g *placeGuard) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &guardedActivity{interceptor.ActivityInboundInterceptorBase{Next: next}, g.reconciler}
}

type guardedActivity struct {
	interceptor.ActivityInboundInterceptorBase
	reconciler *reconciler
}

func (a *guardedActivity) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	r, info := a.reconciler, activity.GetInfo(ctx)
	if slices.ContainsFunc(r.chores, func(c Chore) bool { return c.Workflow == info.WorkflowType.Name }) {
		switch machine, err := r.waker.machineFor(ctx, info.WorkflowType.Name, info.WorkflowExecution.ID); {
		case err != nil && models.CodeOf(err) != models.NotFound:
			return nil, err
		case machine != "" && machine != r.waker.store.Machine():
			return nil, activities.ErrElsewhere
		}
	}
	return a.Next.ExecuteActivity(ctx, in)
}
