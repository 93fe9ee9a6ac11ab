package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bdx/activities"
	"bdx/activities/providers/local"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/worker"
)

// minPassword is the length below which scrubbing the database's password would
// blank out ordinary words. The whole URL is scrubbed regardless.
const minPassword = 12

func workerCommand() *cobra.Command {
	var unlink []string
	cmd := &cobra.Command{
		Use:   "worker [[NAME=]DIR...]",
		Short: "Run missions for a cluster, without serving the API",
		Long: `Run missions for a cluster, without serving the API.

It needs BDX_DATABASE_URL and BDX_TEMPORAL_ADDRESS. Each DIR is linked as a
project that lives on this machine.`,
		RunE: func(cmd *cobra.Command, dirs []string) error {
			cfg, err := config.Load(cmd.Flags())
			switch {
			case err != nil:
				return err
			case !cfg.DatabaseURL.Configured():
				return errors.New("a separate worker needs PostgreSQL, as SQLite serves one process; set BDX_DATABASE_URL, or use `bdx serve`, which has a worker built in")
			case cfg.Temporal.Address == "":
				return errors.New("a separate worker needs the Temporal that the servers use; set BDX_TEMPORAL_ADDRESS")
			}
			a := &app{cfg: cfg, dirs: dirs, unlink: unlink, workerOnly: true, out: cmd.OutOrStdout()}
			return a.serve(cmd.Context())
		},
	}
	serviceFlags(cmd, &unlink)
	cmd.Flags().String("listen", "", "address of the health checks (default 127.0.0.1:8420)")
	return cmd
}

// openDatabase opens SQLite or PostgreSQL, unless the data folder belongs with the other.
func (a *app) openDatabase(ctx context.Context) (*store.Store, error) {
	if a.database != "" {
		return store.Open(a.path(a.database))
	}
	file := a.path(databaseFile)
	if !a.cfg.DatabaseURL.Configured() {
		if exists(a.path(config.MachineFile)) && !exists(file) {
			return nil, fmt.Errorf("the data folder %s belongs to a cluster; set BDX_DATABASE_URL, or use another BDX_DATA_DIR", a.cfg.DataDir)
		}
		s, err := store.Open(file)
		if err != nil {
			return nil, err
		}
		if machines, err := s.Read(ctx).Machines(); err != nil || len(machines) > 0 {
			return nil, errors.Join(cmp.Or(err, fmt.Errorf("%s was restored from PostgreSQL; %s", file, moveBack)), s.Close())
		}
		return s, nil
	}
	s, err := a.openPostgres()
	if err != nil || !exists(file) {
		return s, err
	}
	if moved, err := s.Read(ctx).HasMoved(); err != nil || !moved || !store.IsMoved(file) {
		return nil, errors.Join(err, s.Close(),
			fmt.Errorf("%s holds an installation that is not in this PostgreSQL database; run `bdx move`, or use a fresh BDX_DATA_DIR", file))
	}
	return s, nil
}

func (a *app) openPostgres() (*store.Store, error) {
	url, err := a.cfg.DatabaseURL.Value()
	if err != nil {
		return nil, err
	}
	if password := store.Password(url); len(password) >= minPassword {
		a.cfg.Scrubber.Add(password)
	}
	machine, err := config.MachineName(a.cfg.DataDir)
	if err != nil {
		return nil, err
	}
	s, err := store.OpenPostgres(url, machine, a.path(databaseFile+store.BeforeUpgrade))
	if err != nil {
		return nil, fmt.Errorf("BDX_DATABASE_URL: %s", a.cfg.Scrubber.Redact(err.Error()))
	}
	return s, nil
}

// peekProjects lists the projects that this machine can check, and changes nothing.
func (a *app) peekProjects(ctx context.Context) ([]models.Project, error) {
	url, err := a.cfg.DatabaseURL.Value()
	if err != nil {
		return nil, err
	}
	if url == "" {
		return store.PeekProjects(ctx, a.path(databaseFile))
	}
	name, _ := os.ReadFile(a.path(config.MachineFile)) // there is none before the first start
	return store.PeekMachine(ctx, url, strings.TrimSpace(string(name)))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// joinCluster comes before anything is written, as the cluster may refuse this process.
func (a *app) joinCluster(ctx context.Context) error {
	if a.store.Machine() == "" {
		return nil
	}
	token, err := a.adminToken()
	if err != nil {
		return err
	}
	me := models.Machine{Role: models.ServerRole, Secrets: fmt.Sprintf("%x", sha256.Sum256([]byte("cluster "+token)))}
	if a.workerOnly {
		me.Role = models.WorkerRole
	}
	if a.cfg.Temporal.Address == "" {
		me.Temporal = models.EmbeddedTemporal
	} else if a.cfg.PublicOrigin == "" {
		a.log.Warn("BDX_PUBLIC_ORIGIN is not set, so links in the alerts that this machine sends lead to its own address")
	}
	if a.member, err = worker.Join(ctx, a.store, me, a.cfg.MachineTimeout, a.log); err != nil {
		return err
	}
	a.closeLater(a.member.Leave)
	a.services = append(a.services, a.member.Run, a.vault.Watch)
	return nil
}

// wireCluster comes last, as the others send work to a machine that has announced its providers.
func (a *app) wireCluster(ctx context.Context) error {
	if a.member == nil {
		return nil
	}
	a.commands.JoinCluster(a.member.Machines)
	a.services = append(a.services, a.worker.KeepShare, a.alone("stranded", a.worker.TendCluster))
	return a.member.Announce(ctx, func(me *models.Machine) { me.Providers = append([]models.ProviderInfo{}, a.providers.Infos()...) })
}

// alone makes a service run on only one of a cluster's machines at a time.
func (a *app) alone(duty string, service func(context.Context) error) func(context.Context) error {
	return worker.Alone(a.store, duty, service)
}

// stopAbandoned stops the agents of the missions that were failed when this machine was given up.
func (a *app) stopAbandoned(ctx context.Context, host *local.Host) error {
	if a.member == nil {
		return nil
	}
	ids, err := a.store.Read(ctx).FailedOn(a.store.Machine(), activities.GivenUp)
	for _, id := range ids {
		err = cmp.Or(err, host.StopRuns(ctx, id))
	}
	return err
}
