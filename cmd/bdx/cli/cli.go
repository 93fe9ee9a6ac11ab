// Package cli holds the commands that work through a running server's HTTP API.
package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bdx/config"
	"bdx/models"
	"bdx/server/api"
	"bdx/server/client"
)

// Commands returns the client commands.
func Commands() []*cobra.Command {
	return slices.Concat(
		InGroup(missions, tackleCommand(), fileCommand(), commentCommand(), discussCommand(),
			listCommand(), showCommand(), logsCommand(), replyCommand(), cancelCommand(), retryCommand(),
			approvalsCommand(), decideCommand("approve", "Let what waits for approval run"), decideCommand("deny", "Refuse what waits for approval"),
			autopilotCommand(), budgetCommand()),
		InGroup(catalog, readyCommand(), issuesCommand(), projectsCommand(), pagesCommand()),
		InGroup(tooling, toolsCommand(), callCommand(), callsCommand(), pluginsCommand(), mcpCommand(), hostCommand()),
		InGroup(settings, statusCommand(), armCommand(), disarmCommand(), allowCommand(), mapCommand(), providerCommand(), machinesCommand()),
		InGroup(people, signInCommand(), usersCommand(), tokensCommand(), linkCommand(), auditCommand()),
	)
}

// session is one run of one command.
type session struct {
	printer
	api     *client.Client
	stdin   io.Reader
	project string // from --project
}

type action func(ctx context.Context, s *session, args []string) error

// command makes cmd connect to the server and do act.
func command(cmd *cobra.Command, act action) *cobra.Command {
	s := &session{}
	cmd.Flags().BoolVar(&s.json, "json", false, "print the API's answer as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cmd.SilenceUsage = true
		s.out, s.stdin = cmd.OutOrStdout(), cmd.InOrStdin()
		if flag := cmd.Flags().Lookup("project"); flag != nil {
			s.project = strings.ToLower(strings.TrimSpace(flag.Value.String()))
		}
		server, err := locate(cmd.Flags())
		if err == nil {
			s.api = client.New(server.url, server.token)
			err = server.explain(act(cmd.Context(), s, args))
		}
		return s.fail(err)
	}
	return cmd
}

// projectCommand is a command that also takes --project.
func projectCommand(cmd *cobra.Command, act action) *cobra.Command {
	cmd.Flags().StringP("project", "p", "", "the project's id")
	return command(cmd, act)
}

// fail returns err, or else any failure to print, fit for a terminal. With
// --json it also prints the error's envelope, unless the answer is out already.
func (s *session) fail(err error) error {
	if err == nil {
		return s.writeErr
	}
	failure := &models.Error{Code: models.CodeOf(err), Message: config.StripControls(err.Error())}
	if s.json && !errors.Is(err, errUnsuccessful) {
		s.printJSON(api.ErrorEnvelope{Error: failure})
	}
	return failure
}

// takes accepts from least to most arguments (no limit if most is negative),
// and otherwise shows what they should be.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || (most >= 0 && len(args) > most) {
			return errors.New("usage: " + cmd.UseLine())
		}
		return nil
	}
}
