package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bdx/models"
	"bdx/server/api"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show whether the server can dispatch", Args: takes(0, 0)}
	return command(cmd, func(ctx context.Context, s *session, _ []string) error {
		status, err := s.api.Status(ctx)
		if err != nil {
			return err
		}
		s.printJSON(status)
		switch {
		case !status.Dispatch.KeyConfigured:
			s.field("dispatch", "off: no usable provider; `bdx doctor` says why")
		case !status.Dispatch.Armed:
			s.field("dispatch", "disarmed; `bdx arm` turns it on")
		default:
			s.field("dispatch", "armed")
		}
		for _, p := range status.Dispatch.Providers {
			s.field("provider", p.ID+": "+either(p.Active(), p.Label, "inactive: "+p.Reason))
		}
		s.field("missions", strconv.Itoa(status.Agents.Count)+" live")
		s.field("database", either(status.StateDB.OK, "ok", "failing"))
		if status.Dolt.Configured {
			s.field("Dolt", either(status.Dolt.Reachable, "reachable", "failing: "+status.Dolt.FailureKind))
		}
		return nil
	})
}

func armCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "arm", Short: "Accept dispatches again", Args: takes(0, 0)}
	return command(cmd, arming(true, "Dispatch is armed."))
}

func disarmCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "disarm", Short: "Refuse all new dispatches and follow-ups", Args: takes(0, 0)}
	return command(cmd, arming(false, "Dispatch is disarmed. Running agents go on; `bdx list --live` shows them."))
}

func arming(armed bool, done string) action {
	return func(ctx context.Context, s *session, _ []string) error {
		answer, err := s.api.Arm(ctx, armed)
		if err != nil {
			return err
		}
		s.printJSON(answer)
		s.printf("%s\n", done)
		return nil
	}
}

// A setter changes one of a project's settings.
type setter func(ctx context.Context, s *session, project string, args []string) (api.ProjectChange, error)

// settingCommand makes cmd call set, if it has arguments, and print the settings.
func settingCommand(cmd *cobra.Command, set setter) *cobra.Command {
	cmd.Long = cmd.Short + ".\n\nWith no arguments it shows the project's settings."
	return projectCommand(cmd, func(ctx context.Context, s *session, args []string) error {
		project, err := s.findProject(ctx, "")
		if err != nil {
			return err
		}
		if len(args) > 0 {
			change, err := set(ctx, s, project, args)
			if err != nil {
				return err
			}
			s.printJSON(change)
		}
		console, err := s.api.Console(ctx)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(console.Projects, func(p api.ConsoleProject) bool { return p.ID == project })
		if at < 0 {
			return models.Errorf(models.NotFound, "there is no project %s", project)
		}
		p := console.Projects[at]
		if len(args) == 0 {
			s.printJSON(p)
		}
		s.field("project", p.ID)
		s.field("allow", allowed(p.Allow))
		s.field("provider", cmp.Or(p.Provider, "default"))
		s.field("tackle map", describeMap(p.Tackle))
		s.field("file map", describeMap(p.File))
		return nil
	})
}

var allowances = map[string]models.Allow{
	"all":    {File: true, Tackle: true},
	"file":   {File: true},
	"tackle": {Tackle: true},
	"none":   {},
}

func allowed(allow models.Allow) string {
	return either(allow.File, either(allow.Tackle, "all", "file"), either(allow.Tackle, "tackle", "none"))
}

func allowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "allow [all|file|tackle|none]", Short: "Set which dispatches a project takes", Args: takes(0, 1)}
	return settingCommand(cmd, func(ctx context.Context, s *session, project string, args []string) (api.ProjectChange, error) {
		allow, ok := allowances[strings.ToLower(args[0])]
		if !ok {
			return api.ProjectChange{}, models.Errorf(models.BadRequest, "allow takes all, file, tackle or none, not %q", args[0])
		}
		return s.api.Allow(ctx, project, allow)
	})
}

func mapCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "map [URL|none]",
		Short:   "Set the repository that a project's agents check out",
		Example: "  bdx map https://github.com/acme/app --ref develop\n  bdx map --file none",
		Args:    takes(0, 1),
	}
	file := cmd.Flags().Bool("file", false, "set the File map instead of the Tackle map")
	ref := cmd.Flags().String("ref", "", "the branch, tag or commit to start from (default main)")
	noPR := cmd.Flags().Bool("no-pr", false, "do not open pull requests")
	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 && (*ref != "" || *noPR) {
			return errors.New("--ref and --no-pr need the repository's URL as well")
		}
		return nil
	}
	return settingCommand(cmd, func(ctx context.Context, s *session, project string, args []string) (api.ProjectChange, error) {
		op, repo := models.OpTackle, models.RepositoryInput{URL: args[0], Ref: *ref, AutoCreatePR: new(!*noPR)}
		if *file {
			op, repo.AutoCreatePR = models.OpFile, nil
		}
		if strings.EqualFold(args[0], "none") {
			return s.api.ClearMap(ctx, project, op)
		}
		return s.api.SetMap(ctx, project, op, repo)
	})
}

func describeMap(m api.Map) string {
	if !m.Mapped {
		return "none"
	}
	return fmt.Sprintf("%s at %s", m.URL, m.Ref) +
		either(m.AutoCreatePR != nil && *m.AutoCreatePR, ", with pull requests", "") +
		either(m.Source == models.MapFromConfig, " (from BDX_TACKLE_REPOSITORIES)", "")
}

func providerCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "provider [ID|default]", Short: "Pick the provider of a project's agents", Args: takes(0, 1)}
	return settingCommand(cmd, func(ctx context.Context, s *session, project string, args []string) (api.ProjectChange, error) {
		id := strings.ToLower(args[0])
		return s.api.SetProvider(ctx, project, either(id == "default", "", id))
	})
}
