package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bdx/models"
	"bdx/server/api"
)

func toolsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "tools", Short: "List the tools, with their gates and arguments", Args: takes(0, 0)}
	return command(cmd, func(ctx context.Context, s *session, _ []string) error {
		list, err := s.api.Tools(ctx)
		if err != nil {
			return err
		}
		s.printJSON(list)
		for _, t := range list.Tools {
			text := t.Description + "\n"
			for _, a := range t.Arguments {
				text += fmt.Sprintf("  %-12s %s%s\n", a.Name, a.Description, either(a.Required, "", " (optional)"))
			}
			s.section(fmt.Sprintf("%s (gate: %s)", t.Name, t.Gate), text+either(t.Unavailable == "", "", "Not set up: "+t.Unavailable))
		}
		return nil
	})
}

func callCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "call TOOL [NAME=VALUE...]", Short: "Call a tool, and wait until it ends or needs a person", Args: takes(1, -1),
		Example: "  bdx call coding-task page=shop title='Fix the cart' task=- mode=run < task.md",
	}
	key := cmd.Flags().String("key", "", "an idempotency key, which makes a repeat return the same call")
	noWait := cmd.Flags().Bool("no-wait", false, "return as soon as the call is accepted")
	return command(cmd, func(ctx context.Context, s *session, args []string) error {
		tool, err := models.FindTool(models.ToolName(args[0]))
		if err != nil {
			return err
		}
		input, err := s.toolInput(tool, args[1:])
		if err != nil {
			return err
		}
		answer, err := s.api.CallTool(ctx, api.CallRequest{Tool: tool.Name, Input: input, IdempotencyKey: *key})
		if err != nil {
			return err
		}
		return s.showCall(ctx, answer.Call.ID, !*noWait)
	})
}

// toolInput makes JSON of NAME=VALUE pairs. A value of "-" is standard input.
func (s *session) toolInput(tool models.Tool, pairs []string) (json.RawMessage, error) {
	input := map[string]json.RawMessage{}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if name = models.FoldName(name); !found || input[name] != nil {
			return nil, models.Errorf(models.BadRequest, "give each argument once, as NAME=VALUE; %.40q is not so", pair)
		}
		value, err := s.text([]string{value})
		if err != nil {
			return nil, err
		}
		input[name], _ = json.Marshal(value) // text always encodes
		takesBool := slices.ContainsFunc(tool.Arguments(), func(a models.Argument) bool { return a.Name == name && a.Boolean })
		if yes, err := strconv.ParseBool(value); takesBool && err == nil {
			input[name] = strconv.AppendBool(nil, yes)
		}
	}
	return json.Marshal(input)
}

func callsCommand() *cobra.Command {
	var q api.CallQuery
	cmd := &cobra.Command{Use: "calls [CALL]", Short: "List tool calls, or show one as a run tree", Args: takes(0, 1)}
	cmd.Flags().StringVar(&q.Page, "page", "", "list only this page's calls")
	wait := cmd.Flags().Bool("wait", false, "wait until CALL ends or needs a person")
	pageFlags(cmd, &q.Limit, &q.Offset)
	cmd.AddCommand(command(&cobra.Command{Use: "cancel CALL", Short: "Stop a tool call", Args: takes(1, 1)},
		func(ctx context.Context, s *session, args []string) error {
			answer, err := s.api.CancelCall(ctx, args[0])
			if err == nil {
				s.printJSON(answer)
				s.printf("%s  %s\n", answer.Call.ID, either(answer.Call.Status.Final(), "has ended already", "is being cancelled"))
			}
			return err
		}))
	return command(cmd, func(ctx context.Context, s *session, args []string) error {
		if len(args) > 0 {
			return s.showCall(ctx, args[0], *wait)
		}
		list, err := s.api.Calls(ctx, q)
		if err != nil {
			return err
		}
		s.printJSON(list)
		rows := [][]string{{"CALL", "STATUS", "AGE", "TOOL", "TOPIC"}}
		for _, c := range list.Calls {
			rows = append(rows, []string{c.ID, cmp.Or(string(c.Current().Attention), string(c.Status)), age(c.CreatedAt), string(c.Tool), c.Topic()})
		}
		s.table(rows)
		s.more(list.Offset, len(list.Calls), list.Total)
		return nil
	})
}

// showCall prints a run tree. After waiting, one that did not succeed is an error.
func (s *session) showCall(ctx context.Context, id string, wait bool) error {
	answer, err := s.api.Call(ctx, id, wait)
	for err == nil && wait && !answer.Call.AtRest() {
		answer, err = s.api.Call(ctx, id, wait)
	}
	if err != nil {
		return err
	}
	s.printJSON(answer)
	tree := answer.Call
	for _, c := range append([]models.Call{tree}, tree.Children...) {
		s.call(c)
	}
	if a := tree.Current().Approval; a != nil && a.Verdict == models.Pending {
		s.approval(*a)
	}
	if wait && tree.Status.Final() && tree.Status != models.Succeeded {
		return unsuccessfulCall(tree.Status)
	}
	return nil
}

// unsuccessfulCall is errUnsuccessful, in the words of a tool call.
type unsuccessfulCall models.Status

func (u unsuccessfulCall) Error() string { return "the call ended " + string(u) }
func (unsuccessfulCall) Unwrap() error   { return errUnsuccessful }

func (p *printer) call(c models.Call) {
	p.printf("%s%s  %s  %s\n", either(c.ParentID == "", "", "\n└ "), c.ID, c.Tool, c.Status)
	p.field("input", string(c.Input))
	p.field("gate", string(c.Gate))
	p.field("owner", c.Owner)
	p.field("approved by", c.ApprovedBy)
	p.field("asked", age(c.CreatedAt)+" ago")
	if c.ClaimedAt != nil && c.EndedAt != nil {
		p.field("took", c.EndedAt.Sub(*c.ClaimedAt).Round(time.Millisecond).String())
	}
	p.field("waiting", c.WaitReason)
	p.field("issue", c.Result.IssueID)
	p.field("terminal", c.Result.TerminalID)
	p.field("mission", c.Result.MissionID)
	p.field("url", c.Result.URL)
	p.field("page", c.Result.Page)
	p.field("error", c.Error)
	p.section("result", c.Result.Text)
}
