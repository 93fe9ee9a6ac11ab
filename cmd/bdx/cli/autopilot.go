package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bdx/models"
	"bdx/models/plan"
	"bdx/server/api"
)

func autopilotCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "autopilot", Short: "Work a backlog to merged, within a budget"}
	cmd.AddCommand(
		autopilotStartCommand(), autopilotListCommand(),
		autopilotAction("status", "Show how an autopilot stands"),
		autopilotAction("pause", "Start nothing more; agents at work finish their runs"),
		autopilotAction("resume", "Let a paused autopilot go on"),
		autopilotAction("stop", "Cancel an autopilot's missions and end it; their work is kept"),
	)
	return cmd
}

func autopilotStartCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "start [ISSUE...]", Short: "Work through a project's issues, or the selected ones", Args: takes(0, -1)}
	var req api.AutopilotRequest
	flags := cmd.Flags()
	flags.StringVar(&req.Epic, "epic", "", "only the issues under this epic")
	flags.StringVar(&req.Label, "label", "", "only the issues with this label")
	flags.IntVar(&req.Parallel, "parallel", 0, "how many issues to work on at once (default: autopilot.parallel)")
	flags.StringVar(&req.Verify, "verify", "", "the shell command that work must pass (default: the project's)")
	flags.BoolVar(&req.NoVerify, "no-verify", false, "land work without checking it")
	flags.StringVar(&req.IdempotencyKey, "key", "", "an idempotency key, so that a repeat starts nothing new")
	budget := budgetFlags(cmd)
	dryRun := flags.Bool("dry-run", false, "show the order, and launch nothing")
	return projectCommand(cmd, func(ctx context.Context, s *session, ids []string) error {
		var budgetErr error
		req.Budget, budgetErr = budget()
		req.IssueIDs = strings.FieldsFunc(strings.Join(ids, ","), func(r rune) bool { return r == ',' || r == ' ' })
		if len(ids) > 0 && len(req.IssueIDs) == 0 || flags.Changed("epic") && req.Epic == "" || flags.Changed("label") && strings.TrimSpace(req.Label) == "" {
			return models.Errorf(models.BadRequest, "an issue, epic or label is empty; leave it out to take the whole project")
		}
		project, err := s.findProject(ctx, cmp.Or(append([]string{req.Epic}, req.IssueIDs...)...))
		if err := errors.Join(budgetErr, err); err != nil {
			return err
		}
		if *dryRun {
			return s.dryRun(ctx, project, req.Selection)
		}
		a, err := s.api.StartAutopilot(ctx, project, req)
		if err == nil {
			s.autopilot(a)
			s.printf("\nFollow it with: bdx autopilot status -p %s\n", project)
		}
		return err
	})
}

func (s *session) dryRun(ctx context.Context, project string, sel models.Selection) error {
	p, err := s.api.PlanAutopilot(ctx, project, sel)
	if err != nil {
		return err
	}
	s.printJSON(p)
	rows := [][]string{{"WAVE", "ISSUE", "PRIORITY", "UNBLOCKS", "TITLE"}}
	for _, e := range p.Steps {
		rows = append(rows, []string{fmt.Sprint(e.Wave), e.IssueID, fmt.Sprint("P", e.Priority), fmt.Sprint(e.Unblocks), e.Title})
	}
	if len(p.Steps) == 0 {
		rows = [][]string{{"No issue can be taken."}}
	}
	s.table(rows)
	var left, cycles []string
	for _, e := range slices.Concat(p.Blocked, p.Skipped) {
		left = append(left, e.IssueID+": "+e.Reason)
	}
	for _, cycle := range p.Cycles {
		cycles = append(cycles, plan.Describe(cycle))
	}
	s.section("Not taken", strings.Join(left, "\n"))
	s.section("Dependency cycles", strings.Join(cycles, "\n"))
	return nil
}

// autopilotAction makes the command that shows an autopilot, or steers it.
func autopilotAction(verb, short string) *cobra.Command {
	cmd := &cobra.Command{
		Use: verb + " [AUTOPILOT]", Short: short, Args: takes(0, 1),
		Long: short + ".\n\nAUTOPILOT is its id or its project's; by default, the current project's latest.",
	}
	return projectCommand(cmd, func(ctx context.Context, s *session, args []string) error {
		id, err := s.idOrProject(ctx, args)
		if err != nil {
			return err
		}
		var a api.Autopilot
		if verb == "status" {
			a, err = s.api.Autopilot(ctx, id)
		} else {
			a, err = s.api.SteerAutopilot(ctx, id, verb)
		}
		if err == nil {
			s.autopilot(a)
		}
		return err
	})
}

func autopilotListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the latest autopilots", Args: takes(0, 0)}
	return projectCommand(cmd, func(ctx context.Context, s *session, _ []string) error {
		list, err := s.api.Autopilots(ctx, api.AutopilotQuery{ProjectID: s.project})
		if err != nil {
			return err
		}
		s.printJSON(list)
		rows := [][]string{{"AUTOPILOT", "PROJECT", "STATE", "AGE", "ISSUES"}}
		for _, a := range list.Autopilots {
			rows = append(rows, []string{a.ID, a.ProjectID, string(a.State), age(a.CreatedAt), a.Selection.String()})
		}
		s.table(rows)
		return nil
	})
}

func (p *printer) autopilot(v api.Autopilot) {
	p.printJSON(v)
	a := v.Autopilot
	p.printf("%s  %s  %s, %s\n", a.ID, a.State, a.ProjectID, a.Selection)
	p.field("because", a.Reason)
	p.field("check", cmp.Or(a.Verify, "none"))
	p.field("budget", v.Budget.Limit.String())
	for _, n := range v.Issues {
		if n.State == models.NodeRunning {
			p.field(n.Detail, n.IssueID+"  "+n.Title)
		}
	}
	p.printf("\n%s\n", v.Summary())
}

func budgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "budget [HOLDER]", Short: "Show or raise a budget", Args: takes(0, 1),
		Long: "Show a budget, or with flags set its limits.\n\nHOLDER is a mission's id, an autopilot's, or a project's for its budget today; by default, the current project.",
	}
	budget := budgetFlags(cmd)
	return projectCommand(cmd, func(ctx context.Context, s *session, args []string) error {
		limit, limitErr := budget()
		holder, err := s.idOrProject(ctx, args)
		if err := errors.Join(limitErr, err); err != nil {
			return err
		}
		var answer api.AllowanceEnvelope
		if limit == (models.Budget{}) {
			answer, err = s.api.Budget(ctx, holder)
		} else {
			answer, err = s.api.SetBudget(ctx, holder, limit)
		}
		if err != nil {
			return err
		}
		s.printJSON(answer)
		s.printf("%s\n", answer.Budget.Name())
		s.field("limit", answer.Budget.Limit.String())
		s.field("spent", answer.Budget.Spent.String())
		return nil
	})
}

// budgetFlags adds the flags of a budget, and returns what reads them.
func budgetFlags(cmd *cobra.Command) func() (models.Budget, error) {
	flags := cmd.Flags()
	usd, tokens := flags.Float64("usd", 0, "the most to spend, in dollars"), flags.Int64("tokens", 0, "the most tokens to use")
	limit := flags.Duration("time", 0, "the most time for agents to work in all, such as 8h")
	return func() (models.Budget, error) {
		b := models.Budget{USD: *usd, Tokens: *tokens, Minutes: limit.Minutes()}
		if flags.Changed("usd") && b.USD == 0 || flags.Changed("tokens") && b.Tokens == 0 || flags.Changed("time") && b.Minutes == 0 {
			return b, models.Errorf(models.BadRequest, "a limit must be above 0")
		}
		return b, b.Check()
	}
}

// idOrProject returns the only argument, or else the project that the user means.
func (s *session) idOrProject(ctx context.Context, args []string) (string, error) {
	if len(args) > 0 {
		return args[0], nil
	}
	return s.findProject(ctx, "")
}
