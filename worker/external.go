package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc/codes"

	"bdx/models"
)

// External is a Temporal that bdx does not run, and that may be down.
type External struct {
	Waker     *Waker
	Namespace string
	// Heartbeat is how long a dead worker's missions go unfollowed.
	Heartbeat time.Duration
	// Agree is given the namespace's id each time Temporal is reached. Its
	// Conflict stops the worker.
	Agree func(ctx context.Context, id string) error
	Log   *slog.Logger

	advised bool
}

// Check asks Temporal once whether bdx can use it. The error is Unavailable if
// waiting may help; any other says what to fix.
func (e *External) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	found, err := e.Waker.client.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: e.Namespace})
	switch code := serviceerror.ToStatus(err).Code(); code {
	case codes.OK:
	case codes.NotFound:
		return models.Errorf(models.NotFound, "Temporal has no namespace %q; set BDX_TEMPORAL_NAMESPACE, or run: temporal operator namespace create --namespace %[1]s --retention 720h", e.Namespace)
	case codes.PermissionDenied, codes.Unauthenticated:
		return models.Errorf(models.Forbidden, "Temporal refuses access to namespace %q (%v); check BDX_TEMPORAL_API_KEY or the client certificate, and BDX_TEMPORAL_NAMESPACE", e.Namespace, err)
	default:
		return err
	}
	if err := e.Agree(ctx, found.GetNamespaceInfo().GetId()); err != nil {
		return err
	}
	e.register(ctx)
	return nil
}

// await returns nil once Temporal is fit for use or ctx ends, or else why it never will be.
func (e *External) await(ctx context.Context) error {
	for began := time.Now(); ctx.Err() == nil; {
		err := e.Check(ctx)
		if models.CodeOf(err) != models.Unavailable {
			return err
		}
		e.Log.Warn("Temporal cannot be reached, so accepted work waits for it", "error", err)
		select {
		case <-ctx.Done():
		case <-time.After(min(max(time.Since(began)/4, 250*time.Millisecond), 5*time.Second)):
		}
	}
	return nil
}

// keepChecking notices, until ctx ends, that search attributes have come or gone.
func (e *External) keepChecking(ctx context.Context) {
	for {
		again := auditEvery
		if e.Waker.unindexed.Load() && !e.advised {
			again = sweepEvery // they have just been added
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(again):
			_ = e.Check(ctx) // the worker reports an outage
		}
	}
}

// register adds the search attributes that the namespace lacks. Until it has
// them all, workflows start without.
func (e *External) register(ctx context.Context) {
	c := e.Waker.client
	missing, flags := map[string]enums.IndexedValueType{}, ""
	for _, name := range models.SearchAttributes {
		// Temporal Cloud lets nobody list them here, but answers a query.
		_, err := c.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: name + " = 'none'"})
		if _, unknown := errors.AsType[*serviceerror.InvalidArgument](err); unknown {
			missing[name] = enums.INDEXED_VALUE_TYPE_KEYWORD
			flags += fmt.Sprintf(" --name %s --type Keyword", name)
		} else if err != nil {
			return
		}
	}
	e.Waker.unindexed.Store(len(missing) > 0)
	if len(missing) == 0 || e.advised {
		return
	}
	_, err := c.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{Namespace: e.Namespace, SearchAttributes: missing})
	if code := serviceerror.ToStatus(err).Code(); code == codes.OK || code == codes.AlreadyExists {
		return
	}
	e.advised = true
	e.Log.Warn("bdx could not add its search attributes; missions run, but cannot be searched for in Temporal",
		"run", "temporal operator search-attribute create --namespace "+e.Namespace+flags,
		"on_temporal_cloud", "add "+strings.Join(models.SearchAttributes, ", ")+" as Keyword in the namespace's settings", "error", err)
}
