package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"
)

// RunPluginCommandActivity names the activity that runs a plugin's WebAssembly.
const RunPluginCommandActivity = "RunPluginCommand"

// PluginCommand runs a plugin's chat command, within the time that chat gives
// one. It tries once, as a second try could repeat what the first had asked for.
func PluginCommand(ctx workflow.Context, callID string) error {
	ctx = withOneTry(ctx, 25*time.Second)
	return workflow.ExecuteActivity(ctx, RunPluginCommandActivity, callID).Get(ctx, nil)
}
