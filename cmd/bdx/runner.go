package main

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"bdx/activities"
	"bdx/activities/providers/webhook/contract"
	"bdx/config"
	"bdx/models"
	"bdx/worker/runner"
)

func runnerCommand() *cobra.Command {
	var unlink []string
	cmd := &cobra.Command{
		Use:   "runner [NAME=]DIR...",
		Short: "Run this machine's agents for a bdx or Beadsmith server",
		Long: `Run this machine's agents for a bdx or Beadsmith server, over runner contract version 1.

Agents work only on linked folders, and only in the sandbox. NAME is the
project's id on the server. Callers sign with BDX_RUNNER_SECRET.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			cfg, err := config.Load(cmd.Flags())
			if err != nil {
				return err
			}
			// A database of its own keeps it from taking up a server's missions.
			a := &app{cfg: cfg, dirs: dirs, unlink: unlink, database: "runner.db", out: cmd.OutOrStdout()}
			return a.serveRunner(cmd.Context())
		},
	}
	serviceFlags(cmd, &unlink)
	cmd.Flags().String("runner-listen", "", "address to serve on (default 127.0.0.1:8421)")
	cmd.Flags().String("runner-base-path", "", "path in the URL that callers use, such as /bdx")
	return cmd
}

// serveRunner runs a runner until ctx ends or one of its parts fails.
func (a *app) serveRunner(ctx context.Context) error {
	secret, err := a.cfg.Runner.Secret.Value()
	if err != nil || len(secret) < contract.MinSecret {
		return errors.Join(err, fmt.Errorf("BDX_RUNNER_SECRET or its _FILE form must give a secret of at least %d characters", contract.MinSecret))
	}
	defer a.shutDown()
	if err := a.start(ctx, a.openStore, a.linkFolders, a.listenAsRunner, a.openProviders, a.wireUpkeep); err != nil {
		return err
	}
	provider, err := sandboxedDefault(a.providers.Infos())
	if err != nil {
		return err
	}
	r := &runner.Runner{Missions: a.newMissions(), Provider: provider, Secret: secret, BasePath: a.cfg.Runner.BasePath}
	r.Missions.Gates = []activities.Gate{activities.UsageLimitGate, activities.WrapUpGate, activities.DiskGate(a.disk()), activities.CapacityGate(&a.providers, a.cfg)}

	fmt.Fprintf(a.out, "bdx is running %s for callers on http://%s (data in %s)\n", provider, a.listener.Addr(), a.cfg.DataDir)
	g, ctx := errgroup.WithContext(a.requests.drainAt(ctx))
	for _, service := range append(a.services, a.mirror.Run, r.Run) {
		g.Go(func() error { return service(ctx) })
	}
	g.Go(func() error { return a.serveUntil(ctx, a.listener, r.Handler(), a.log) })
	return g.Wait()
}

func (a *app) listenAsRunner(context.Context) (err error) {
	if a.listener, err = net.Listen("tcp", a.cfg.Runner.Listen); err != nil {
		return fmt.Errorf("%w; choose another address with BDX_RUNNER_LISTEN or --runner-listen", err)
	}
	return nil
}

// sandboxedDefault returns the first usable provider, if all are fit for a
// runner: a mission keeps its provider, so any of them may yet be launched.
func sandboxedDefault(infos []models.ProviderInfo) (id string, err error) {
	for _, p := range infos {
		switch {
		case !p.Active():
		case !p.Local:
			return "", fmt.Errorf("a runner runs only local agents; take %s out of BDX_DISPATCH_PROVIDER", p.ID)
		case p.Unsandboxed != "":
			return "", fmt.Errorf("agents would run with no sandbox, as %s, and a runner has nobody to approve that", p.Unsandboxed)
		case id == "":
			id = p.ID
		}
	}
	if id == "" {
		return "", errors.New("there is no agent to run; install one, or name it in BDX_DISPATCH_PROVIDER")
	}
	return id, nil
}
