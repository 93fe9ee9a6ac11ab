package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bdx/server/api"
)

func machinesCommand() *cobra.Command {
	list := &cobra.Command{Use: "machines", Short: "List a cluster's machines", Args: takes(0, 0)}
	giveUp := &cobra.Command{
		Use: "give-up MACHINE", Short: "Say that a machine which is gone will not return", Args: takes(1, 1),
		Long: `Say that a machine which is gone will not return.

Its missions fail, and can then be retried elsewhere. First make sure that it is
switched off: its agents outlive bdx, and a retry would be a second one.`,
	}
	list.AddCommand(command(giveUp, func(ctx context.Context, s *session, args []string) error {
		return s.machines(s.api.GiveUpMachine(ctx, args[0]))
	}))
	return command(list, func(ctx context.Context, s *session, _ []string) error { return s.machines(s.api.Machines(ctx)) })
}

func (s *session) machines(list api.Machines, err error) error {
	if err != nil {
		return err
	}
	s.printJSON(list)
	if len(list.Machines) == 0 {
		s.printf("This bdx is one process on SQLite, not a cluster.\n")
		return nil
	}
	rows := [][]string{{"MACHINE", "ROLE", "STATE", "SEEN", "MISSIONS", "PROVIDERS"}}
	for _, m := range list.Machines {
		var offers []string
		for _, p := range m.Providers {
			offers = append(offers, p.ID+either(p.Active(), "", " (inactive)"))
		}
		rows = append(rows, []string{m.Name, m.Role, string(m.State), age(m.SeenAt), strconv.Itoa(m.Missions), strings.Join(offers, ", ")})
	}
	s.table(rows)
	return nil
}
