package cli

import (
	"context"

	"github.com/spf13/cobra"

	"bdx/server/api"
	"bdx/server/client"
)

func pluginsCommand() *cobra.Command {
	plugins := command(&cobra.Command{Use: "plugins", Short: "List the installed plugins", Args: takes(0, 0)}, listPlugins)
	plugins.AddCommand(
		pluginChange("enable", "Switch a plugin on", (*client.Client).EnablePlugin),
		pluginChange("disable", "Switch a plugin off", (*client.Client).DisablePlugin),
		pluginChange("remove", "Uninstall a plugin", (*client.Client).RemovePlugin),
	)
	return plugins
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
		s.printf("%s %s, %s\n", p.Name, p.Version, map[bool]string{true: "enabled", false: "disabled"}[p.Enabled])
		for _, a := range p.Artifacts {
			s.printf("  %s: %s\n", a.Lane, a.Effect())
		}
	}
	if len(list.Plugins) == 0 {
		s.printf("No plugin is installed.\n")
	}
	return nil
}
