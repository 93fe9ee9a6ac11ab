package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"
)

// RefreshMirrorActivity names the activity that reads one project's ledger.
const RefreshMirrorActivity = "RefreshMirror"

// RefreshLedger brings a project's mirror up to date. It tries once: a caller
// is waiting, and the mirror catches up by itself anyway.
func RefreshLedger(ctx workflow.Context, projectID string) error {
	ctx = withOneTry(ctx, 3*time.Minute)
	return workflow.ExecuteActivity(ctx, RefreshMirrorActivity, projectID).Get(ctx, nil)
}
