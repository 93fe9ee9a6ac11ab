package chat

import (
	"context"

	"bdx/models"
)

// PluginCommands returns the commands of the enabled plugins, for Extra.
func (r *Router) PluginCommands() (commands []Command) {
	installed, err := r.Commands.Store.Read(context.Background()).Plugins()
	if err != nil {
		r.Log.Error("the plugins' chat commands cannot be listed", "error", err)
	}
	for _, a := range installed.Offered(models.ArtifactCommand) {
		commands = append(commands, Command{Name: a.Name, Summary: a.Title(), Text: a.Text,
			Run: func(ctx context.Context, by models.Caller, in Input) (string, error) {
				return r.Commands.RunPluginCommand(ctx, by, a.Name, in.Project, in.Text)
			}})
	}
	return commands
}
