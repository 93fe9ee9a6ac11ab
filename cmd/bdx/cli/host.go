package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"bdx/activities/terminal"
	"bdx/config"
	"bdx/models"
	"bdx/server/client"
)

// reconnectPause spaces out a host's attempts to connect.
const reconnectPause = time.Second

func hostCommand() *cobra.Command {
	name, _ := os.Hostname() // without one, --name is needed
	cmd := &cobra.Command{
		Use:   "host DIR...",
		Short: "Offer this machine's folders to a server's terminals",
		Long: `Offer this machine's folders to a server's terminals.

It connects to BDX_URL with BDX_TOKEN, which must be an admin's. Terminals start
only in the folders named, but have no sandbox: the server's admins get a shell
as you. Headless jobs also need BDX_OS_EXEC=1 here.`,
		Args: takes(1, -1),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			cfg, loadErr := config.Load(cmd.Flags())
			server, err := locate(cmd.Flags())
			if err := cmp.Or(loadErr, err, models.CheckPlainName("--name", name)); err != nil {
				return err
			}
			if !config.IsSecureURL(server.url) {
				return errors.New("BDX_URL must be https, or http on loopback: the relay carries your token and every key typed")
			}
			cfg.Scrubber.Add(server.token)
			state := filepath.Join(cfg.DataDir, "hosts", name)
			unlock, err := config.LockDataDir(state)
			if err != nil {
				return err
			}
			defer unlock() //nolint:errcheck // the process is ending
			host, err := terminal.NewHost(cmd.Context(), cfg, filepath.Join(state, "terminals"), dirs)
			if err != nil {
				return err
			}
			return server.explain(relay(cmd.Context(), host, server, name, cmd.OutOrStdout()))
		},
	}
	cmd.Flags().StringVar(&name, "name", name, "what the server calls this machine")
	return cmd
}

// relay keeps a host connected until ctx ends or the server refuses its token.
func relay(ctx context.Context, host *terminal.Host, server target, name string, out io.Writer) error {
	var said string
	say := func(news string) {
		if news != said && ctx.Err() == nil {
			said = news
			fmt.Fprintln(out, config.StripControls(news))
		}
	}
	for api := client.New(server.url, server.token); ; {
		link, err := api.Relay(ctx, name)
		switch code := models.CodeOf(err); code {
		case "":
			say("Connected to " + server.url + " as " + name + ".")
			say(fmt.Sprintf("The relay dropped (%v), which ends its headless jobs. Reconnecting.", host.Serve(ctx, link)))
		case models.Unauthorized, models.Forbidden, models.NotFound:
			return err
		default:
			say(fmt.Sprintf("Not connected: %v. Trying again.", err))
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(reconnectPause):
		}
	}
}
