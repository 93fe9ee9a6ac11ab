package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"bdx/config"
	"bdx/models/store"
	"bdx/models/store/backup"
)

const (
	afterRestore = "Dispatch is disarmed. Start bdx, run `bdx arm`, and review what `bdx approvals` lists."
	moveBack     = "set BDX_DATABASE_URL to a new, empty database and run `bdx move`"
)

func backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Archive the database and all else that cannot be rebuilt, even while serving",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := config.Load(cmd.Flags())
			if err != nil {
				return err
			}
			in := (&app{cfg: cfg}).installation()
			if in.PostgresURL, err = cfg.DatabaseURL.Value(); err != nil {
				return err
			}
			if err := in.Write(cmd.Context(), args[0]); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. It holds secrets, so keep it private.\n", args[0])
			return nil
		},
	}
}

func restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore [FILE]",
		Short: "Put a backup back, disarmed and with its unfinished missions held for review",
		Long: `Put a backup back, disarmed and with its unfinished missions held for review.

Stop bdx first. On PostgreSQL, follow it with bdx move into an empty database.
Without FILE, it does the same to a database that was put back by other means,
such as pg_restore.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := config.Load(cmd.Flags())
			if err != nil {
				return err
			}
			a := &app{cfg: cfg, log: newLog(cfg), out: cmd.OutOrStdout()}
			if len(args) > 0 {
				err = a.restoreFiles(cmd.Context(), args[0])
			} else {
				err = a.markRestored(cmd.Context())
			}
			if err == nil {
				fmt.Fprintln(a.out, "Restored.", afterRestore)
			}
			return err
		},
	}
}

func (a *app) installation() backup.Installation {
	return backup.Installation{DataDir: a.cfg.DataDir, SecretsDir: a.cfg.SecretsFolder(), Database: a.path(databaseFile)}
}

func (a *app) restoreFiles(ctx context.Context, file string) error {
	unlock, err := config.LockDataDir(a.cfg.DataDir)
	if err != nil {
		return err
	}
	setAside, err := a.installation().Restore(ctx, file)
	if setAside != "" {
		fmt.Fprintf(a.out, "The database that was in use is now in %s.\n", setAside)
	}
	if err == nil && a.cfg.DatabaseURL.Configured() {
		fmt.Fprintf(a.out, "PostgreSQL is unchanged. Before you start bdx, %s.\n", moveBack)
	}
	return errors.Join(err, unlock())
}

func (a *app) markRestored(ctx context.Context) error {
	if file := a.installation().Database; !a.cfg.DatabaseURL.Configured() && !exists(file) {
		return fmt.Errorf("there is no %s; name a backup, or set BDX_DATABASE_URL to the database that was put back", file)
	}
	defer a.shutDown()
	if err := a.openStore(ctx); err != nil {
		return err
	}
	return a.store.Write(ctx, (*store.Tx).MarkRestored)
}
