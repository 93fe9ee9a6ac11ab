package main

import (
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"bdx/activities/doctor"
	"bdx/config"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check git, bd, the agents, the sandbox and each ledger, and say how to fix them",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			report := examine(cmd)
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			} else {
				report.Print(cmd.OutOrStdout())
			}
			if err == nil && !report.OK {
				return errors.New("a check failed")
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the checks as JSON")
	return cmd
}

func examine(cmd *cobra.Command) doctor.Report {
	cfg, err := config.Load(cmd.Flags())
	if err != nil {
		return doctor.Misconfigured(err)
	}
	a := &app{cfg: cfg}
	return doctor.Installation{
		Config:   cfg,
		Projects: a.peekProjects,
		OpenRemote: func(id string) error {
			_, err := a.openProvider(id)
			return err
		},
	}.Examine(cmd.Context())
}
