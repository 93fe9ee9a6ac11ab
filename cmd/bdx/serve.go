package main

import (
	"github.com/spf13/cobra"

	"bdx/config"
)

func serveCommand() *cobra.Command {
	var unlink []string
	var demo bool
	cmd := &cobra.Command{
		Use:   "serve [[NAME=]DIR...]",
		Short: "Run the server, the worker and Temporal in one process",
		Long: `Run the server, the worker and Temporal in one process.

Each DIR is linked as a project, and stays linked on later starts.`,
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if demo {
				return serveDemo(cmd, dirs)
			}
			cfg, err := config.Load(cmd.Flags())
			if err != nil {
				return err
			}
			a := &app{cfg: cfg, dirs: dirs, unlink: unlink, out: cmd.OutOrStdout()}
			return a.serve(cmd.Context())
		},
	}
	cmd.Flags().BoolVar(&demo, "demo", false, "try bdx on a scratch project with a scripted agent; needs no key")
	serviceFlags(cmd, &unlink)
	cmd.Flags().String("listen", "", "address of the API and pages (default 127.0.0.1:8420)")
	cmd.Flags().String("temporal-listen", "", "address of the embedded Temporal (default 127.0.0.1:7233)")
	return cmd
}

// serviceFlags adds the flags that serve, worker and runner share.
func serviceFlags(cmd *cobra.Command, unlink *[]string) {
	cmd.Flags().StringSliceVar(unlink, "unlink", nil, "id of a project to forget; its folder is left alone")
	cmd.Flags().String("log-level", "", "debug, info, warn or error (default info)")
}
