package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"bdx/activities/providers/demo"
	"bdx/cmd/bdx/cli"
	"bdx/config"
	"bdx/models"
)

// demoPace is slow enough to read, and to cancel.
const demoPace = 500 * time.Millisecond

const demoGuide = `
This is the demo: a scripted agent on a scratch project. It edits the project's
issues, but calls no model and writes no code. This link signs you in, once:

  %s

To try the CLI, paste into a second terminal:

  export BDX_URL=%s BDX_TOKEN_FILE=%s PATH=%s:"$PATH"
  bdx ready
  bdx tackle %s --wait
  bdx tackle %s --wait
  bdx reply %[6]s "Round up to whole eggs." --wait
  bdx tackle %s --wait
  bdx list

The first Tackle succeeds, the second asks a question, and the third fails.
Ctrl-C here stops the demo.
`

// serveDemo serves a scratch project with the scripted agent. Unless the user
// names a data folder, it uses one of its own and deletes it afterwards.
func serveDemo(cmd *cobra.Command, dirs []string) error {
	if len(dirs) > 0 {
		return errors.New("--demo makes its own project; leave out the folder, or leave out --demo")
	}
	if cmd.Flags().Changed("unlink") {
		return errors.New("--demo serves its own project and unlinks nothing; leave out --unlink, or leave out --demo")
	}
	if os.Getenv("BDX_DATA_DIR") == "" && !cmd.Flags().Changed("data-dir") {
		scratch, err := os.MkdirTemp("", "bdx-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		if err := cmd.Flags().Set("data-dir", scratch); err != nil {
			return err
		}
	}
	cfg, err := config.Load(cmd.Flags())
	if err != nil {
		return err
	}
	// The demo's scripted agent and open door must never join a real installation.
	cfg.DatabaseURL, cfg.SecretsDir, cfg.Temporal = config.Secret{}, "", config.Temporal{Listen: cfg.Temporal.Listen, Namespace: models.Namespace}
	a := &app{cfg: cfg, demo: true, out: cmd.OutOrStdout()}
	project := a.path(filepath.Join("demo", demo.ProjectName))
	if err := demo.Seed(cmd.Context(), project); err != nil {
		return err
	}
	a.dirs = []string{project}
	a.providers.Add(demo.New(project, a.path("demo/runs"), demoPace))
	a.services = append(a.services, a.guideDemo)
	return a.serve(cmd.Context())
}

// guideDemo starts the opening missions and prints what to try. It links this
// program into a folder for PATH, since after `go run` there is no bdx to call.
func (a *app) guideDemo(ctx context.Context) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	bin := a.path("demo/bin")
	if err := errors.Join(os.RemoveAll(bin), os.Mkdir(bin, 0o700), os.Symlink(program, filepath.Join(bin, "bdx"))); err != nil {
		return err
	}
	for ready := false; !ready; ready = a.server.Ready() {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(50 * time.Millisecond):
		}
	}
	for _, req := range demo.Opening() {
		// A refusal means that the user has disarmed dispatch, or got there first.
		_, _, err := a.commands.Dispatch(context.WithoutCancel(ctx), models.Owner, demo.ProjectName, req)
		if models.CodeOf(err) == models.Unavailable {
			return err
		}
	}
	link, err := a.commands.DemoLink(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	fmt.Fprintf(a.out, demoGuide, link.URL,
		models.ShellQuote(cli.LocalURL(a.listener.Addr().String())), models.ShellQuote(a.path(config.AdminTokenFile)), models.ShellQuote(bin),
		demo.EasyIssue, demo.QuestionIssue, demo.FailingIssue)
	return nil
}
