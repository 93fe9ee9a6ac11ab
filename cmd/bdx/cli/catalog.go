package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bdx/models"
	"bdx/server/api"
)

func projectsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "projects", Short: "List projects", Args: takes(0, 0)}
	return command(cmd, func(ctx context.Context, s *session, _ []string) error {
		all, err := s.api.Projects(ctx)
		if err != nil {
			return err
		}
		s.printJSON(all)
		if len(all.Projects) == 0 {
			s.printf("No projects. Link one with `bdx serve DIR`.\n")
			return nil
		}
		rows := [][]string{{"PROJECT", "READY", "OPEN", "ACTIVE", "CLOSED", "FOLDER", "LEDGER"}}
		for _, p := range all.Projects {
			n := p.Counts
			rows = append(rows, []string{
				p.ID, strconv.Itoa(n.Ready), strconv.Itoa(n.Open), strconv.Itoa(n.InProgress), strconv.Itoa(n.Closed), p.Dir, string(p.Source),
			})
		}
		s.table(rows)
		for _, p := range all.Projects {
			s.ledgerTrouble(p.ID, p.LedgerState)
		}
		return nil
	})
}

func (p *printer) ledgerTrouble(project string, ledger models.LedgerState) {
	p.section(project+" is stale:", ledger.Stale)
	p.section(project+":", ledger.Notice)
	p.section(fmt.Sprintf("%s skipped %d of its records:", project, ledger.ProblemCount), strings.Join(ledger.Problems, "\n"))
}

func readyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "ready", Short: "List the issues that nothing blocks", Args: takes(0, 0)}
	var q api.Page
	pageFlags(cmd, &q.Limit, &q.Offset)
	return projectCommand(cmd, func(ctx context.Context, s *session, _ []string) error {
		if s.project != "" {
			return s.listIssues(ctx, api.IssueQuery{Ready: true, Limit: q.Limit, Offset: q.Offset})
		}
		page, err := s.api.Ready(ctx, q)
		if err != nil {
			return err
		}
		s.printJSON(page)
		if len(page.Issues) == 0 {
			s.printf("Nothing is ready.\n")
			return nil
		}
		rows := [][]string{{"ISSUE", "PRI", "TYPE", "PROJECT", "TITLE"}}
		for _, i := range page.Issues {
			rows = append(rows, []string{i.ID, priority(i.Issue), i.IssueType, i.Project, i.Title})
		}
		s.table(rows)
		s.more(q.Offset, len(page.Issues), page.Total)
		return nil
	})
}

func issuesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "issues [ISSUE]", Short: "List a project's issues, or show one", Args: takes(0, 1)}
	var q api.IssueQuery
	flags := cmd.Flags()
	flags.StringVar(&q.Status, "status", "", "only these statuses, separated by commas")
	flags.StringVarP(&q.Type, "type", "t", "", "only these types")
	flags.StringVar(&q.Priority, "priority", "", "only these priorities, from 0 (highest) to 4")
	flags.StringVarP(&q.Label, "label", "l", "", "only issues with all of these labels")
	flags.StringVarP(&q.Q, "search", "s", "", "only issues with these words")
	flags.BoolVarP(&q.IncludeClosed, "all", "a", false, "include closed issues")
	pageFlags(cmd, &q.Limit, &q.Offset)
	return projectCommand(cmd, func(ctx context.Context, s *session, args []string) error {
		if len(args) == 1 {
			return s.showIssue(ctx, args[0])
		}
		return s.listIssues(ctx, q)
	})
}

func (s *session) listIssues(ctx context.Context, q api.IssueQuery) error {
	project, err := s.findProject(ctx, "")
	if err != nil {
		return err
	}
	page, err := s.api.Issues(ctx, project, q)
	if err != nil {
		return err
	}
	s.printJSON(page)
	rows := [][]string{{"ISSUE", "PRI", "TYPE", "STATUS", "TITLE"}}
	for _, i := range page.Issues {
		rows = append(rows, []string{i.ID, priority(i), i.IssueType, issueState(i), i.Title})
	}
	if len(page.Issues) == 0 {
		s.printf("No issues.\n")
	} else {
		s.table(rows)
	}
	s.more(q.Offset, len(page.Issues), page.Total)
	s.ledgerTrouble(project, models.LedgerState{Stale: page.Stale})
	return nil
}

func (s *session) showIssue(ctx context.Context, id string) error {
	if err := models.CheckIssueID(id); err != nil {
		return err
	}
	project, err := s.findProject(ctx, id)
	if err != nil {
		return err
	}
	answer, err := s.api.Issue(ctx, project, id)
	if err != nil {
		return err
	}
	s.printJSON(answer)
	i := answer.Issue
	s.printf("%s  %s\n", i.ID, oneLine(i.Title))
	s.field("status", issueState(i))
	s.field("reason", i.CloseReason)
	s.field("type", priority(i)+" "+i.IssueType)
	s.field("assignee", i.Assignee)
	s.field("labels", strings.Join(i.Labels, ", "))
	s.links("depends on", i.Dependencies)
	s.links("dependent", i.Dependents)
	s.section("Description", i.Description)
	s.section("Acceptance criteria", i.AcceptanceCriteria)
	s.section("Design", i.Design)
	s.section("Notes", i.Notes)
	for _, c := range i.Comments {
		s.section(c.Author+either(c.CreatedAt.IsZero(), "", ", "+age(c.CreatedAt)+" ago"), c.Text)
	}
	s.ledgerTrouble(project, models.LedgerState{Stale: answer.Stale})
	return nil
}

func (p *printer) links(label string, refs []models.IssueRef) {
	for _, ref := range refs {
		p.field(label, fmt.Sprintf("%s (%s, %s) %s", ref.ID, ref.DepType, cmp.Or(ref.Status, "missing"), ref.Title))
	}
}

func priority(i models.Issue) string { return "P" + strconv.Itoa(i.Priority) }

func issueState(i models.Issue) string {
	return i.Status + either(i.Blocked && i.Status != models.IssueBlocked, " (blocked)", "")
}
