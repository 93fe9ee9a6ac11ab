package worker

import (
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"bdx/activities/plugin"
	"bdx/models"
	"bdx/workflows"
)

// ServePlugins has the worker run plugins' chat commands. Call it before Run.
func (w *Worker) ServePlugins(commands *plugin.Commands) {
	w.RegisterWorkflowWithOptions(workflows.PluginCommand, workflow.RegisterOptions{Name: models.PluginCommandWorkflow})
	w.RegisterActivityWithOptions(commands.Run, activity.RegisterOptions{Name: workflows.RunPluginCommandActivity})
}
