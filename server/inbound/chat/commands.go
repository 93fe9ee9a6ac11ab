package chat

import (
	"context"
	"fmt"
	"strings"

	"bdx/models"
	"bdx/server/api"
)

func (r *Router) builtIn() []Command {
	return []Command{
		{Name: "status", Target: "ID", Optional: true, Summary: "Show each project's missions, or one mission", Run: r.status},
		{Name: "tackle", Target: "ISSUE", Summary: "Have an agent work on an issue", Run: r.tackle},
		{Name: "file", Text: "NOTES", Summary: "Have an agent write up a new issue", Run: r.file},
		{Name: "reply", Target: "ID", Text: "TEXT", Summary: "Answer or follow up with a mission's agent", Run: r.reply},
		{Name: "retry", Target: "ID", Summary: "Run a finished mission again", Run: r.retry},
		{Name: "cancel", Target: "ID", Summary: "Stop a mission", Run: r.cancel},
		{Name: "approve", Target: "ID", Summary: "Let what waits for approval run", Run: r.decide(true)},
		{Name: "deny", Target: "ID", Summary: "Refuse what waits for approval", Run: r.decide(false)},
		{Name: "autopilot", Target: "ACTION", Text: "ID", TextOptional: true, Summary: "Start (on an epic), show, pause, resume or stop an autopilot", Run: r.autopilot},
		// Given its code, link is run before the sender is known; see run.
		{Name: "link", Target: "CODE", Summary: "Act as your bdx account from here"},
		{Name: "help", Target: "COMMAND", Optional: true, Summary: "List the commands", Run: r.help},
	}
}

func (r *Router) help(_ context.Context, by models.Caller, in Input) (string, error) {
	commands := r.List()
	if c, err := lookUp(commands, strings.ToLower(in.Target)); err == nil {
		commands = []Command{c}
	}
	var out strings.Builder
	for _, c := range commands {
		fmt.Fprintf(&out, "%s: %s\n", c.usage(), c.Summary)
	}
	fmt.Fprintf(&out, "ID is an issue's or a mission's. --project NAME, before any text, picks the project. You act as %s.", by.Name)
	return out.String(), nil
}

func (r *Router) link(ctx context.Context, from models.ChatIdentity, code string) (string, error) {
	by, err := r.Commands.LinkChat(ctx, from, code)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Linked. You now act as %s; /bdx help lists the commands.", by.Name), nil
}

func (r *Router) tackle(ctx context.Context, by models.Caller, in Input) (string, error) {
	return r.dispatch(ctx, by, in, models.Request{Operation: models.OpTackle})
}

func (r *Router) file(ctx context.Context, by models.Caller, in Input) (string, error) {
	return r.dispatch(ctx, by, in, models.Request{Operation: models.OpFile, Notes: in.Text})
}

func (r *Router) dispatch(ctx context.Context, by models.Caller, in Input, req models.Request) (string, error) {
	place, err := r.locate(ctx, by, in)
	if err != nil {
		return "", err
	}
	req.IssueID, req.IdempotencyKey = place.IssueID, models.NewID("chat")
	m, _, err := r.Commands.Dispatch(ctx, by, place.ProjectID, req)
	return outcome("Queued", m, err)
}

func (r *Router) reply(ctx context.Context, by models.Caller, in Input) (string, error) {
	target, err := r.mission(ctx, by, in)
	if err != nil {
		return "", err
	}
	m, err := r.Commands.FollowUp(ctx, by, target.ID, in.Text, "")
	return outcome("Sent your reply to", m, err)
}

func (r *Router) retry(ctx context.Context, by models.Caller, in Input) (string, error) {
	target, err := r.mission(ctx, by, in)
	if err != nil {
		return "", err
	}
	m, created, err := r.Commands.Retry(ctx, by, target.ID, "")
	if !created {
		return outcome(fmt.Sprintf("Already retried, and now %s:", m.Status), m, err)
	}
	return outcome("Retrying", m, err)
}

func (r *Router) cancel(ctx context.Context, by models.Caller, in Input) (string, error) {
	target, err := r.mission(ctx, by, in)
	if err != nil {
		return "", err
	}
	m, err := r.Commands.Cancel(ctx, by, target.ID)
	if m.Status.Final() {
		return outcome(fmt.Sprintf("Already %s:", m.Status), m, err)
	}
	return outcome("Cancelling", m, err)
}

func (r *Router) decide(approve bool) func(context.Context, models.Caller, Input) (string, error) {
	return func(ctx context.Context, by models.Caller, in Input) (string, error) {
		id := strings.ToLower(in.Target)
		if !strings.HasPrefix(id, "ap_") {
			m, err := r.mission(ctx, by, in)
			if err != nil {
				return "", err
			}
			id = m.ID
		}
		a, err := r.Commands.Decide(ctx, by, id, approve)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("%s has %s: %s", a.DecidedBy, a.Verdict, a.Title), nil
	}
}

func (r *Router) locate(ctx context.Context, by models.Caller, in Input) (api.Place, error) {
	places, err := r.Commands.Locate(ctx, by, api.LocateQuery{ProjectID: in.Project, ID: in.Target})
	if err != nil {
		return api.Place{}, err
	}
	return places.Only()
}

func (r *Router) mission(ctx context.Context, by models.Caller, in Input) (api.Mission, error) {
	place, err := r.locate(ctx, by, in)
	if err != nil {
		return api.Mission{}, err
	}
	return place.NeedMission()
}

func outcome(what string, m models.Record, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s %s in %s (%s).", what, m.Errand(), m.ProjectID, m.ID), nil
}
