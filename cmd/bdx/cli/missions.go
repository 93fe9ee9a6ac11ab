package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bdx/models"
	"bdx/server/api"
)

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list [ISSUE]", Short: "List missions, newest first", Args: takes(0, 1)}
	var q api.MissionQuery
	cmd.Flags().BoolVar(&q.Live, "live", false, "only missions that have not ended")
	pageFlags(cmd, &q.Limit, &q.Offset)
	return projectCommand(cmd, func(ctx context.Context, s *session, args []string) error {
		q.ProjectID, q.IssueID = s.project, strings.Join(args, "")
		page, err := s.api.Missions(ctx, q)
		if err != nil {
			return err
		}
		s.printJSON(page)
		if len(page.Missions) == 0 {
			s.printf("No missions.\n")
			return nil
		}
		rows := [][]string{{"MISSION", "STATUS", "AGE", "REQUEST", "TITLE"}}
		for _, m := range page.Missions {
			rows = append(rows, []string{m.ID, state(m.Record), age(m.CreatedAt), m.Errand(), m.Title})
		}
		s.table(rows)
		s.more(q.Offset, len(page.Missions), page.Total)
		return nil
	})
}

func pageFlags(cmd *cobra.Command, limit, offset *int) {
	cmd.Flags().IntVarP(limit, "limit", "n", 50, "how many to show")
	cmd.Flags().IntVar(offset, "offset", 0, "how many to skip")
}

func showCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show MISSION", Short: "Show a mission and its conversation", Args: takes(1, 1)}
	return missionCommand(cmd, func(ctx context.Context, s *session, m api.Mission, _ []string) error {
		turns, err := s.api.Turns(ctx, m.Record)
		if err != nil {
			return err
		}
		s.printJSON(struct {
			api.MissionEnvelope
			api.Turns
		}{api.MissionEnvelope{Mission: m}, api.Turns{Turns: turns}})

		s.headline(m.Record)
		s.field("title", m.Title)
		s.field("project", m.ProjectID)
		s.field("asked", age(m.CreatedAt)+" ago by "+m.Actor)
		s.field("retry of", m.RetryOf)
		s.field("provider", m.Provider)
		s.field("agent", m.AgentURL)
		if m.DurationMS != nil {
			s.field("took", (time.Duration(*m.DurationMS) * time.Millisecond).Round(100*time.Millisecond).String())
		}
		s.field("waiting", m.WaitReason)
		s.field("usage", m.Usage.String())
		s.field("branch", m.Branch)
		s.field("PR", m.GitPRURL)
		s.field("PR state", m.PRState.Words())
		s.field("PR note", m.PRNote)
		s.field("issue", strings.TrimSuffix(strings.TrimPrefix(m.IssueStatus+"; "+m.IssueNote, "; "), "; "))
		s.field("error", m.ErrorMessage)
		for _, turn := range turns {
			s.section(fmt.Sprintf("%s, %s ago", turn.Role, age(turn.CreatedAt)), turn.Text)
		}
		s.nextStep(m.Record)
		return s.showApproval(ctx, m.Record)
	})
}

func (p *printer) headline(m models.Record) {
	p.printf("%s  %s  %s\n", m.ID, m.Errand(), state(m))
}

// nextStep prints the command that a mission in this state calls for, or else
// where its work is.
func (p *printer) nextStep(m models.Record) {
	switch {
	case m.Attention == models.AttentionQuestion:
		p.printf("\nAnswer with: bdx reply %s TEXT\n", m.ID)
	case m.Status == models.Failed:
		p.printf("\nTry again with: bdx retry %s\n", m.ID)
	case !m.Status.Final():
		p.printf("\nFollow with: bdx logs -f %s\n", m.ID)
	case m.Branch != "":
		p.printf("\nThe work is on the branch %s\n", m.Branch)
	}
}

func state(m models.Record) string {
	switch {
	case m.CancelRequested:
		return fmt.Sprintf("%s (cancel requested)", m.Status)
	case m.Attention != "":
		return fmt.Sprintf("%s (%s)", m.Status, m.Attention)
	}
	return string(m.Status)
}
