package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bdx/models"
	"bdx/server/client"
)

// sending holds the flags of a command that starts a run.
type sending struct {
	wait bool
	key  string
}

func (o *sending) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&o.wait, "wait", "w", false, "follow the mission to its end, and fail unless it succeeds")
	cmd.Flags().StringVar(&o.key, "key", "", "an idempotency key: repeating the command with it starts nothing new")
}

// unsure tells the user how to repeat a request whose fate is unknown.
func unsure(err error, key string) error {
	if errors.Is(err, client.ErrDropped) {
		return fmt.Errorf("%w\nThe request may have been accepted; it is safe to repeat with --key %s", err, key)
	}
	return err
}

// dispatchCommand makes cmd submit req. Its arguments are an issue's id, except
// for File, and then any words, which go to text.
func dispatchCommand(cmd *cobra.Command, req *models.Request, text *string) *cobra.Command {
	var opts sending
	opts.addFlags(cmd)
	return projectCommand(cmd, func(ctx context.Context, s *session, args []string) (err error) {
		if req.Operation != models.OpFile {
			req.IssueID, args = args[0], args[1:]
		}
		if text != nil {
			if *text, err = s.text(args); err != nil {
				return err
			}
		}
		req.IdempotencyKey = cmp.Or(opts.key, client.NewKey())
		if err := req.Normalize(); err != nil {
			return err
		}
		project, err := s.findProject(ctx, req.IssueID)
		if err != nil {
			return err
		}
		m, err := s.api.Dispatch(ctx, project, *req)
		if err != nil {
			return unsure(err, req.IdempotencyKey)
		}
		return s.started(ctx, m, 0, opts.wait)
	})
}

func fileCommand() *cobra.Command {
	req := &models.Request{Operation: models.OpFile}
	cmd := &cobra.Command{
		Use:     "file NOTES...",
		Short:   "Have an agent write up a new issue",
		Example: "  bdx file --type bug \"Search ignores accents\"\n  bdx file - < notes.md",
		Args:    takes(1, -1),
	}
	flags := cmd.Flags()
	flags.StringVar(&req.Title, "title", "", "the issue's title")
	flags.StringVarP(&req.IssueType, "type", "t", "", oneOf(models.IssueTypes))
	flags.Func("priority", priorityUsage, priorityInto(&req.Priority))
	flags.StringSliceVarP(&req.Labels, "label", "l", nil, "a label; repeat it, or separate several with commas")
	flags.StringVar(&req.Status, "status", "", oneOf(models.FileStatuses))
	return dispatchCommand(cmd, req, &req.Notes)
}

func tackleCommand() *cobra.Command {
	req := &models.Request{Operation: models.OpTackle}
	cmd := &cobra.Command{
		Use:     "tackle ISSUE",
		Short:   "Have an agent work on an issue",
		Example: "  bdx tackle app-4f2 --wait\n  bdx tackle app-4f2 --to deferred",
		Args:    takes(1, 1),
	}
	cmd.Flags().StringVar(&req.DestinationStatus, "to", "", "the `status` to aim for: "+oneOf(models.Destinations))
	return dispatchCommand(cmd, req, nil)
}

func commentCommand() *cobra.Command {
	req := &models.Request{Operation: models.OpComment}
	cmd := &cobra.Command{Use: "comment ISSUE TEXT...", Short: "Have an agent add your comment to an issue", Args: takes(2, -1)}
	return dispatchCommand(cmd, req, &req.Text)
}

func discussCommand() *cobra.Command {
	req := &models.Request{Operation: models.OpDiscuss}
	cmd := &cobra.Command{Use: "discuss ISSUE [MESSAGE...]", Short: "Talk an issue through with an agent", Args: takes(1, -1)}
	cmd.Flags().StringVar((*string)(&req.Intent), "intent", string(models.IntentDiscuss), "discuss, elaborate (rewrite the issue) or close")
	return dispatchCommand(cmd, req, &req.Message)
}

const priorityUsage = "the `priority`, from 0 (highest) to 4"

// priorityInto parses a priority, written as bd takes it: 1 or P1.
func priorityInto(priority **int) func(string) error {
	return func(text string) error {
		n, err := strconv.Atoi(strings.TrimPrefix(strings.ToUpper(text), "P"))
		if err != nil {
			return errors.New("use a number from 0 to 4")
		}
		*priority = &n
		return nil
	}
}

func oneOf(words []string) string { return "one of " + strings.Join(words, ", ") }
