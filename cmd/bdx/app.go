package main

import (
	"context"
	"io"
	"log/slog"
	"net"
	"path/filepath"
	"slices"
	"sync/atomic"

	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"bdx/activities"
	"bdx/activities/forge"
	"bdx/activities/plugin"
	"bdx/activities/providers"
	"bdx/activities/providers/local"
	"bdx/activities/terminal"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/server"
	"bdx/server/command"
	"bdx/server/inbound"
	"bdx/server/inbound/chat"
	"bdx/worker"
	"bdx/worker/mirror"
)

// databaseFile is the SQLite database in the data folder.
const databaseFile = "bdx.db"

// app is the one place where bdx's parts meet. Its steps fill it in, in order.
type app struct {
	cfg        *config.Config
	dirs       []string // the folders named on the command line
	unlink     []string // the projects to forget
	demo       bool
	workerOnly bool
	database   string // its file in the data folder, unless that is databaseFile
	out        io.Writer

	log        *slog.Logger
	store      *store.Store
	vault      *config.Vault
	listener   net.Listener
	requests   requests
	temporal   client.Client
	external   *worker.External // nil if Temporal is embedded
	member     *worker.Member   // nil outside a cluster
	providers  providers.Set
	local      *local.Host                // nil unless a local agent is enabled
	pluginHost atomic.Pointer[local.Host] // stands in for local, once a plugin needs it
	waker      *worker.Waker
	commands   *command.Service
	missions   *activities.Missions
	alerts     *activities.Alerts
	terminals  *terminal.Service
	worker     *worker.Worker
	mirror     *mirror.Mirror
	server     server.Server
	inbound    *inbound.Server
	chat       *chat.Router
	plugins    *plugin.Library
	services   []func(context.Context) error // each runs until its context ends
	codeHosts  forge.Hosts
	onShutdown []func() // run last to first
}

// serve runs everything until ctx ends or a service fails.
func (a *app) serve(ctx context.Context) error {
	defer a.shutDown()
	if err := a.start(ctx,
		a.openStore,
		a.openVault,
		a.joinCluster,
		a.linkFolders,
		a.listen,
		a.startTemporal,
		a.openProviders,
		a.openPlugins,
		a.wireDispatch,
		a.wireServer,
		a.wireProbes,
		a.wireUpkeep,
		a.wireAccess,
		a.wireTerminals,
		a.wireAlerts,
		a.wireInbound,
		a.wirePlugins,
		a.wirePullRequests,
		a.wireAutopilots,
		a.wireMirror,
		a.wireTools,
		a.wireCluster,
	); err != nil {
		return err
	}

	g, ctx := errgroup.WithContext(a.requests.drainAt(ctx))
	g.Go(func() error {
		return a.worker.Run(ctx, func() {
			for _, service := range a.services {
				g.Go(func() error { return service(ctx) })
			}
		})
	})
	return g.Wait()
}

// start opens the log, and takes steps until one fails.
func (a *app) start(ctx context.Context, steps ...func(context.Context) error) error {
	a.log = newLog(a.cfg)
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) shutDown() {
	for _, stop := range slices.Backward(a.onShutdown) {
		stop()
	}
}

func (a *app) openStore(ctx context.Context) error {
	unlock, err := config.LockDataDir(a.cfg.DataDir)
	if err != nil {
		return err
	}
	a.closeLater(unlock)
	if a.store, err = a.openDatabase(ctx); err != nil {
		return err
	}
	a.closeLater(a.store.Close)
	return nil
}

func (a *app) wireDispatch(context.Context) error {
	maps := models.ParseMaps(a.cfg.TackleRepositories.JSON())
	if maps.Err != nil {
		a.log.Error("BDX_TACKLE_REPOSITORIES cannot be used, so every project is unmapped", "error", maps.Err)
	}
	a.commands = &command.Service{
		Store: a.store, Config: a.cfg, Vault: a.vault, Workflows: a.waker, Providers: a.providers.Infos(), Maps: maps, Scrubber: a.cfg.Scrubber,
		LiveEvents: a.providers.LiveEvents, Disk: a.disk(),
	}
	a.missions = a.newMissions()
	a.missions.Commands, a.missions.Maps, a.missions.Budgets = a.commands, maps, a.cfg
	a.missions.Gates = []activities.Gate{
		activities.PolicyGate,
		activities.RestoreGate(a.cfg.ApprovalExpiry),
		a.missions.ApprovalGate(a.cfg.OSExec, a.cfg.ApprovalExpiry),
		activities.UsageLimitGate,
		activities.WrapUpGate,
		a.missions.BudgetGate,
		activities.DiskGate(a.disk()),
		activities.CapacityGate(&a.providers, a.cfg), // last, so that only runs which could launch queue for a place
	}
	a.worker = worker.New(a.waker, a.external, a.missions, a.log)
	return nil
}

// newMissions returns what a server's activities and a runner's have in common.
func (a *app) newMissions() *activities.Missions {
	return &activities.Missions{
		Store: a.store, Providers: &a.providers, Ledgers: ledgers{a},
		Limits: a.cfg.Dispatch, Scrubber: a.cfg.Scrubber, Log: a.log,
	}
}

func (a *app) wireServer(context.Context) error {
	a.server.Config, a.server.Commands, a.server.Log = a.cfg, a.commands, a.log
	a.services = append(a.services, a.serveHTTP)
	return nil
}

func (a *app) path(name string) string { return filepath.Join(a.cfg.DataDir, name) }

// token reads or makes a token file, and holds it as a secret.
func (a *app) token(path string) (string, error) {
	token, err := config.TokenFile(path)
	if err == nil {
		a.cfg.Scrubber.Add(token)
	}
	return token, err
}

func (a *app) closeLater(release func() error) {
	a.onShutdown = append(a.onShutdown, func() {
		if err := release(); err != nil {
			a.log.Error("shutting down", "error", err)
		}
	})
}
