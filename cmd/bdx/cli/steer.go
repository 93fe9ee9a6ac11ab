package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"bdx/models"
	"bdx/server/api"
	"bdx/server/client"
)

type missionAction func(ctx context.Context, s *session, m api.Mission, rest []string) error

// missionCommand makes cmd act on the mission that its first argument names.
func missionCommand(cmd *cobra.Command, act missionAction) *cobra.Command {
	cmd.Long = cmd.Short + ".\n\nMISSION is a mission's id, or an issue's id for its latest mission."
	return projectCommand(cmd, func(ctx context.Context, s *session, args []string) error {
		m, err := s.findMission(ctx, args[0])
		if err != nil {
			return err
		}
		return act(ctx, s, m, args[1:])
	})
}

func replyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "reply MISSION TEXT...", Short: "Answer or follow up a finished mission", Args: takes(2, -1)}
	var opts sending
	opts.addFlags(cmd)
	return missionCommand(cmd, func(ctx context.Context, s *session, m api.Mission, words []string) error {
		text, err := s.text(words)
		if err != nil {
			return err
		}
		var seen int64 // the earlier runs' events are not shown again
		if opts.wait {
			for event, err := range s.api.History(ctx, m.Record) {
				if err != nil {
					return err
				}
				seen = event.Seq
			}
		}
		key := cmp.Or(opts.key, client.NewKey())
		reopened, err := s.api.FollowUp(ctx, m.Record, text, key)
		if err != nil {
			return unsure(err, key)
		}
		return s.started(ctx, reopened, seen, opts.wait)
	})
}

func retryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "retry MISSION", Short: "Repeat a mission's request with a new agent", Args: takes(1, 1)}
	var opts sending
	opts.addFlags(cmd)
	return missionCommand(cmd, func(ctx context.Context, s *session, m api.Mission, _ []string) error {
		retry, err := s.api.Retry(ctx, m.Record, opts.key)
		if err != nil {
			return err
		}
		return s.started(ctx, retry, 0, opts.wait)
	})
}

func cancelCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "cancel MISSION", Short: "Stop a mission's agent", Args: takes(1, 1)}
	wait := cmd.Flags().BoolP("wait", "w", false, "wait for the mission's end, and fail unless it is cancelled")
	return missionCommand(cmd, func(ctx context.Context, s *session, m api.Mission, _ []string) error {
		record, err := s.api.Cancel(ctx, m.Record)
		if err == nil && *wait {
			record, err = s.api.Wait(ctx, record)
		}
		if err != nil {
			return err
		}
		s.printJSON(api.RequestEnvelope{Request: record})
		s.headline(record)
		if m.Status.Final() {
			s.printf("It had ended already, so there was nothing to cancel.\n")
		}
		if *wait {
			return expect(record, models.Cancelled)
		}
		return nil
	})
}
