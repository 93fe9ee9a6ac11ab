package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"bdx/activities/git"
	"bdx/activities/providers/local"
	"bdx/activities/providers/local/bridge"
	"bdx/config"
	"bdx/models"
)

// openLocal readies this machine for the local agents that are enabled, if any,
// and returns the id of every enabled provider. With none configured, a linked
// folder enables the agents that are installed.
func (a *app) openLocal(ctx context.Context) ([]string, error) {
	projects, err := a.store.Read(ctx).Projects()
	if err != nil {
		return nil, err
	}
	linked := slices.DeleteFunc(projects, func(p models.Project) bool { return p.Dir == "" || p.Machine != a.store.Machine() })
	ids, enabled := a.cfg.Dispatch.Provider, local.Enabled(a.cfg)
	if len(ids) == 0 && len(linked) > 0 && len(a.providers.Infos()) == 0 { // the demo brings its own
		if ids = enabled; len(ids) == 0 {
			a.log.Warn("dispatch is off, as no agent is on PATH; install Claude Code or Codex, or set BDX_DISPATCH_PROVIDER")
		}
	}
	if len(ids) == 0 || len(enabled) == 0 {
		return ids, nil
	}

	if a.local, err = a.openHost(ctx); err != nil {
		return nil, err
	}
	a.onShutdown = append(a.onShutdown, a.local.Close)
	for _, p := range linked {
		a.local.Warm(git.Source{Project: p.ID, Dir: p.Dir})
	}
	return ids, nil
}

// openHost opens what local agents share, and clears away what earlier runs left.
func (a *app) openHost(ctx context.Context) (*local.Host, error) {
	host, err := local.Open(a.cfg, a.log)
	if err != nil {
		return nil, err
	}
	if err := a.stopAbandoned(ctx, host); err != nil {
		host.Close()
		return nil, err
	}
	err = host.Sweep(ctx, func(id string) bool {
		m, err := a.store.Read(ctx).Mission(id)
		return err != nil || !m.Status.Final() // one that this store lacks may be a runner's
	})
	if err != nil {
		host.Close()
		return nil, err
	}
	return host, nil
}

func loginCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "login claude|codex [-- AGENT FLAGS]",
		Short: "Sign an agent in with a subscription, apart from your own sign-in",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := config.Load(cmd.Flags())
			if err != nil {
				return err
			}
			err = local.Login(cmd.Context(), cfg, args[0], args[1:], func(prompt string) (string, error) {
				fmt.Fprint(cmd.ErrOrStderr(), prompt)
				return bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
			})
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Signed in. Runs of %s use this unless an API key is set.\n", args[0])
			}
			return err
		},
	}
}

func bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use:                bridge.Command + " PROGRAM [ARG...]",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, argv []string) error {
			return bridge.Run(cmd.Context(), argv, os.Stdin, os.Stdout)
		},
	}
}
