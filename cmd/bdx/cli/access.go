package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bdx/models"
	"bdx/server/api"
)

func signInCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "signin [NAME]", Short: "Print a link that sets a password and signs in", Args: takes(0, 1),
		Long: "Print a link that sets a password and signs in.\n\nWithout NAME it is for the only admin or, before there is one, makes the first.",
	}
	return command(cmd, func(ctx context.Context, s *session, args []string) error {
		return s.link(s.api.SignInLink(ctx, strings.Join(args, "")))
	})
}

func usersCommand() *cobra.Command {
	users := command(&cobra.Command{Use: "users", Short: "List, invite and remove people", Args: takes(0, 0)}, listUsers)
	var role string
	invite := &cobra.Command{Use: "invite", Short: "Print a link that makes an account", Args: takes(0, 0)}
	invite.Flags().StringVar(&role, "role", models.RoleMember.String(), "member or admin")
	users.AddCommand(
		command(invite, func(ctx context.Context, s *session, _ []string) error { return s.link(s.api.Invite(ctx, role)) }),
		command(&cobra.Command{Use: "uninvite INVITATION", Short: "Withdraw an invitation", Args: takes(1, 1)},
			func(ctx context.Context, s *session, args []string) error {
				return s.done(s.api.WithdrawInvitation(ctx, args[0]))
			}),
		command(&cobra.Command{Use: "role NAME member|admin", Short: "Change someone's role", Args: takes(2, 2)},
			func(ctx context.Context, s *session, args []string) error {
				return s.done(s.api.SetRole(ctx, args[0], args[1]))
			}),
		command(&cobra.Command{Use: "remove NAME", Short: "Remove someone, and sign them out", Args: takes(1, 1)},
			func(ctx context.Context, s *session, args []string) error {
				return s.done(s.api.RemoveUser(ctx, args[0]))
			}),
	)
	return users
}

func listUsers(ctx context.Context, s *session, _ []string) error {
	list, err := s.api.Users(ctx)
	if err != nil {
		return err
	}
	s.printJSON(list)
	rows := [][]string{{"NAME", "ROLE", "STATE"}}
	for _, u := range list.Users {
		rows = append(rows, []string{u.Name, u.Role, "joined " + age(u.CreatedAt) + " ago"})
	}
	for _, l := range list.Invitations {
		rows = append(rows, []string{l.ID, l.Role, "invited by " + l.CreatedBy})
	}
	s.table(rows)
	return nil
}

func tokensCommand() *cobra.Command {
	tokens := command(&cobra.Command{Use: "tokens", Short: "List, mint and revoke API tokens", Args: takes(0, 0)}, listTokens)
	var scope string
	mint := &cobra.Command{Use: "mint NAME", Short: "Print a new API token, which cannot be shown again", Args: takes(1, 1)}
	mint.Flags().StringVar(&scope, "scope", string(models.ScopeRead), "read, dispatch or admin")
	tokens.AddCommand(
		command(mint, func(ctx context.Context, s *session, args []string) error {
			token, err := s.api.MintToken(ctx, args[0], models.Scope(scope))
			if err == nil {
				s.printJSON(token)
				s.printf("%s\n", token.Secret)
			}
			return err
		}),
		command(&cobra.Command{Use: "revoke NAME", Short: "Revoke an API token", Args: takes(1, 1)},
			func(ctx context.Context, s *session, args []string) error {
				return s.done(s.api.RevokeToken(ctx, args[0]))
			}),
	)
	return tokens
}

func listTokens(ctx context.Context, s *session, _ []string) error {
	list, err := s.api.Tokens(ctx)
	if err != nil {
		return err
	}
	s.printJSON(list)
	rows := [][]string{{"NAME", "SCOPE", "MINTED BY", "AGE"}}
	for _, t := range list.Tokens {
		rows = append(rows, []string{t.Name, string(t.Scope), t.CreatedBy, age(t.CreatedAt)})
	}
	s.table(rows)
	return nil
}

func auditCommand() *cobra.Command {
	var page api.Page
	cmd := &cobra.Command{Use: "audit", Short: "Show who did what, newest first", Args: takes(0, 0)}
	cmd.Flags().IntVar(&page.Limit, "limit", 0, "how many entries to show (default 50)")
	cmd.Flags().IntVar(&page.Offset, "offset", 0, "how many entries to skip")
	return command(cmd, func(ctx context.Context, s *session, _ []string) error {
		log, err := s.api.AuditLog(ctx, page)
		if err != nil {
			return err
		}
		s.printJSON(log)
		rows := [][]string{{"WHEN", "WHO", "ACTION", "TARGET", "DETAIL"}}
		for _, e := range log.Entries {
			rows = append(rows, []string{e.CreatedAt.Local().Format(time.DateTime), e.Actor, e.Action, e.Target, e.Detail})
		}
		s.table(rows)
		s.more(log.Offset, len(log.Entries), log.Total)
		return nil
	})
}

func (p *printer) link(link api.Link, err error) error {
	if err == nil {
		p.printJSON(link)
		p.printf("%s\nIt works once, until %s.\n", link.URL, link.ExpiresAt.Local().Format("Mon 15:04 MST"))
	}
	return err
}

func (p *printer) done(answer any, err error) error {
	if err == nil {
		p.printJSON(answer)
		p.printf("Done.\n")
	}
	return err
}
