package cli

import (
	"context"
	"encoding/json"
	"path/filepath"

	"github.com/spf13/cobra"

	"bdx/models"
	"bdx/server/api"
	"bdx/server/client"
)

func pluginsCommand() *cobra.Command {
	plugins := command(&cobra.Command{Use: "plugins", Short: "List the installed plugins", Args: takes(0, 0)}, listPlugins)
	plugins.AddCommand(
		pluginTool("inspect", "Review a plugin's folder", models.ToolPluginInspect),
		pluginTool("install", "Ask for a plugin to be installed, which an admin must approve", models.ToolPluginInstall),
		pluginChange("enable", "Switch a plugin on", (*client.Client).EnablePlugin),
		pluginChange("disable", "Switch a plugin off", (*client.Client).DisablePlugin),
		pluginChange("remove", "Uninstall a plugin", (*client.Client).RemovePlugin),
	)
	return plugins
}

func pluginTool(verb, summary string, tool models.ToolName) *cobra.Command {
	return command(&cobra.Command{Use: verb + " FOLDER", Short: summary, Args: takes(1, 1)}, func(ctx context.Context, s *session, args []string) error {
		path, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		input, _ := json.Marshal(models.PluginArgs{Path: path}) // text always encodes
		answer, err := s.api.CallTool(ctx, api.CallRequest{Tool: tool, Input: input})
		if err != nil {
			return err
		}
		return s.showCall(ctx, answer.Call.ID, true)
	})
}

func pluginChange(verb, summary string, change func(*client.Client, context.Context, string) (api.Done, error)) *cobra.Command {
	return command(&cobra.Command{Use: verb + " NAME", Short: summary, Args: takes(1, 1)}, func(ctx context.Context, s *session, args []string) error {
		return s.done(change(s.api, ctx, args[0]))
	})
}

func listPlugins(ctx context.Context, s *session, _ []string) error {
	list, err := s.api.Plugins(ctx)
	if err != nil {
		return err
	}
	s.printJSON(list)
	for _, p := range list.Plugins {
		s.printf("%s %s, %s\n", p.Name, p.Version, either(p.Enabled, "enabled", "disabled"))
		for _, a := range p.Artifacts {
			s.printf("  %s: %s\n", a.Lane, a.Effect())
		}
	}
	if len(list.Plugins) == 0 {
		s.printf("No plugin is installed.\n")
	}
	return nil
}
