package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
)

func linkCommand() *cobra.Command {
	link := command(&cobra.Command{Use: "link", Short: "Print a code that links your Slack or Discord user", Args: takes(0, 0)}, newChatCode)
	link.AddCommand(
		command(&cobra.Command{Use: "list", Short: "List the linked chat users", Args: takes(0, 0)}, listChatLinks),
		command(&cobra.Command{Use: "remove LINK", Short: "Unlink a chat user", Args: takes(1, 1)},
			func(ctx context.Context, s *session, args []string) error {
				return s.done(s.api.UnlinkChat(ctx, args[0]))
			}),
	)
	return link
}

func newChatCode(ctx context.Context, s *session, _ []string) error {
	code, err := s.api.NewChatCode(ctx)
	if err != nil {
		return err
	}
	s.printJSON(code)
	s.printf("Send this in Slack or Discord within %.0f minutes. Whoever does will act as %s.\n\n  /bdx link %s\n",
		time.Until(code.ExpiresAt).Minutes(), code.Account, code.Code)
	return nil
}

func listChatLinks(ctx context.Context, s *session, _ []string) error {
	list, err := s.api.ChatLinks(ctx)
	if err != nil {
		return err
	}
	s.printJSON(list)
	for _, link := range list.Links {
		s.printf("%s  %s user %s (%s) acts as %s\n", link.ID, link.Service, link.ChatUser, link.ChatName, link.Account)
	}
	if len(list.Links) == 0 {
		s.printf("No chat user is linked.\n")
	}
	return nil
}
