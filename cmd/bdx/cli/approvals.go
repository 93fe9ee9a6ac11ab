package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bdx/models"
)

func approvalsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "approvals", Short: "Show exactly what waits for an admin's approval", Args: takes(0, 0)}
	return command(cmd, func(ctx context.Context, s *session, _ []string) error {
		list, err := s.api.Approvals(ctx)
		if err != nil {
			return err
		}
		s.printJSON(list)
		for _, a := range list.Approvals {
			s.approval(a)
		}
		if len(list.Approvals) == 0 {
			s.printf("Nothing waits for approval.\n")
		}
		return nil
	})
}

// decideCommand makes the command named verb, which gives that answer.
func decideCommand(verb, short string) *cobra.Command {
	cmd := &cobra.Command{
		Use: verb + " APPROVAL", Short: short, Args: takes(1, 1),
		Long: short + ".\n\nAPPROVAL is an approval's id, a mission's, or an issue's for its latest mission.",
	}
	return projectCommand(cmd, func(ctx context.Context, s *session, args []string) error {
		id := args[0]
		if !strings.HasPrefix(id, "ap_") {
			m, err := s.findMission(ctx, id)
			if err != nil {
				return err
			}
			id = m.ID
		}
		answer, err := s.api.Decide(ctx, id, verb == "approve")
		if err != nil {
			return err
		}
		s.printJSON(answer)
		s.printf("%s  %s  %s\n", answer.Approval.ID, answer.Approval.Verdict, answer.Approval.Title)
		return nil
	})
}

// showApproval prints what the mission waits to have approved, if anything.
func (s *session) showApproval(ctx context.Context, m models.Record) error {
	if m.Attention != models.AttentionApproval {
		return nil
	}
	list, err := s.api.Approvals(ctx)
	if i := slices.IndexFunc(list.Approvals, func(a models.Approval) bool { return a.MissionID == m.ID }); i >= 0 {
		s.approval(list.Approvals[i])
	}
	if models.CodeOf(err) == models.Forbidden {
		return nil
	}
	return err
}

func (p *printer) approval(a models.Approval) {
	p.printf("\n%s  %s\n", a.ID, a.Title)
	p.field("asked", age(a.CreatedAt)+" ago by "+a.RequestedBy)
	p.field("because", a.Reason)
	p.section("what will run", a.Detail)
	p.printf("\nAnswer with: bdx approve %s   (or bdx deny)\n", a.ID)
}
