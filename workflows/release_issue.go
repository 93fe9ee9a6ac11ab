package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"bdx/models"
)

// ReleaseIssueActivity names the activity that frees an issue in a linked folder.
const ReleaseIssueActivity = "ReleaseInFolder"

// ReleaseIssue frees an issue for a mission that ended on another machine than
// its project's folder. It tries once, as that mission tries again.
func ReleaseIssue(ctx workflow.Context, release models.Release) error {
	ctx = withOneTry(ctx, time.Minute)
	return workflow.ExecuteActivity(ctx, ReleaseIssueActivity, release).Get(ctx, nil)
}
