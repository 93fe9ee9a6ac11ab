package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"bdx/activities/providers/local"
	"bdx/config"
	"bdx/models/store"
)

func moveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "move",
		Short: "Move this SQLite installation into the PostgreSQL database at BDX_DATABASE_URL",
		Long: `Move this SQLite installation into the PostgreSQL database at BDX_DATABASE_URL.

Stop the server first; its agents may go on. Every row is copied and compared.
The SQLite file is kept, but can no longer be served.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := config.Load(cmd.Flags())
			if err != nil {
				return err
			}
			a := &app{cfg: cfg}
			file := a.path(databaseFile)
			switch {
			case !cfg.DatabaseURL.Configured():
				return errors.New("set BDX_DATABASE_URL to the empty PostgreSQL database to move into")
			case !exists(file):
				return fmt.Errorf("there is no %s to move; set BDX_DATA_DIR to the installation's data folder", file)
			}
			unlock, err := config.LockDataDir(cfg.DataDir)
			if err != nil {
				return err
			}
			defer unlock() //nolint:errcheck // the process is ending
			s, err := a.openPostgres()
			if err != nil {
				return err
			}
			defer s.Close()
			if err := config.ShareSecrets(cfg); err != nil {
				return err
			}
			again := store.IsMoved(file)
			moved, err := s.MoveIn(cmd.Context(), file, local.IDs)
			if err != nil {
				return fmt.Errorf("the move did not finish, and can be run again: %w", err)
			}
			rows := 0
			for _, n := range moved {
				rows += n
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Moved and compared %d rows in %d tables. This data folder is now machine %s; start `bdx serve` on it with the same settings.\n",
				rows, len(moved), s.Machine())
			if again {
				fmt.Fprintln(cmd.OutOrStdout(), "The file had been moved before, and may be out of date, so this counts as a restore.", afterRestore)
			}
			return nil
		},
	}
}
