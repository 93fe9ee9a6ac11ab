// Command bdx hands issues to coding agents and sees each job through.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"bdx/cmd/bdx/cli"
	_ "bdx/cmd/bdx/quickstart"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "bdx:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "bdx",
		Short:         "Hand Beads issues to coding agents, and see each job through",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().String("config", "", "YAML settings file (default: config.yaml in the data folder)")
	root.PersistentFlags().String("data-dir", "", "folder for bdx's state (default: in the user's state directory)")
	cobra.EnableCommandSorting = false
	root.AddGroup(cli.Groups...)
	root.AddCommand(cli.InGroup(cli.Running, serveCommand(), loginCommand(), doctorCommand(), backupCommand(), restoreCommand(),
		moveCommand(), workerCommand(), runnerCommand(), bridgeCommand())...)
	root.AddCommand(cli.Commands()...)
	root.AddCommand(versionCommand())
	return root
}
