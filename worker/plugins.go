package worker

import (
	"bdx/activities/plugin"
	"bdx/models"
	"bdx/workflows"
)

// ServePlugins has the worker run plugins' chat commands. Call it before Run.
func (w *Worker) ServePlugins(commands *plugin.Commands) {
	w.AddWorkflow(models.PluginCommandWorkflow, workflows.PluginCommand)
	w.AddActivity(workflows.RunPluginCommandActivity, commands.Run)
}
