// Package slack takes slash commands and button clicks from Slack, by signed
// request or by Socket Mode, and hands them to the chat router.
package slack

import (
	"cmp"
	"context"
	"net/http"

	"bdx/models"
	"bdx/server/inbound"
	"bdx/server/inbound/chat"
)

// App is bdx's side of a Slack app. Its secrets are "" while unset.
type App struct {
	Router        *chat.Router
	API           string
	SigningSecret func() string
	AppToken      func() string
}

// slashCommand holds what bdx uses of a slash command.
type slashCommand struct {
	TeamID      string `json:"team_id" form:"team_id"`
	UserID      string `json:"user_id" form:"user_id"`
	UserName    string `json:"user_name" form:"user_name"`
	Text        string `json:"text" form:"text"`
	ResponseURL string `json:"response_url" form:"response_url"`
	TriggerID   string `json:"trigger_id" form:"trigger_id"`
}

// interaction holds what bdx uses of a click.
type interaction struct {
	Type string `json:"type"`
	User struct {
		ID       string `json:"id"`
		Username string `json:"username"`
		TeamID   string `json:"team_id"`
	} `json:"user"`
	Team struct {
		ID string `json:"id"`
	} `json:"team"`
	Actions []struct {
		Value string `json:"value"`
	} `json:"actions"`
	ResponseURL string `json:"response_url"`
	TriggerID   string `json:"trigger_id"`
}

// command answers in the acknowledgement, or says there that a reply will follow.
func (a *App) command(c slashCommand) (inbound.Delivery, error) {
	m, err := a.message(c)
	return inbound.Delivery{ID: m.Delivery, From: m.From.Key(), Handle: func(ctx context.Context) (any, error) {
		return newReply(cmp.Or(a.Router.Answer(ctx, m), "Working on it; the answer will follow.")), nil
	}}, err
}

// click answers by response_url, as Slack shows nothing of its acknowledgement.
func (a *App) click(in interaction) (inbound.Delivery, error) {
	if in.Type != "block_actions" || len(in.Actions) == 0 || in.Actions[0].Value == "" {
		return inbound.Fixed(nil), nil // Slack reports clicks on link buttons too
	}
	m, err := a.message(slashCommand{
		// In a shared channel, the user may be from another team than the app.
		TeamID: cmp.Or(in.User.TeamID, in.Team.ID), UserID: in.User.ID, UserName: in.User.Username,
		Text: in.Actions[0].Value, ResponseURL: in.ResponseURL, TriggerID: in.TriggerID,
	})
	return inbound.Delivery{ID: m.Delivery, From: m.From.Key(), Handle: func(ctx context.Context) (any, error) {
		if reply := a.Router.Answer(ctx, m); reply != "" && reply != chat.Repeated {
			a.Router.Send(ctx, m, reply)
		}
		return nil, nil
	}}, err
}

func (a *App) message(c slashCommand) (chat.Message, error) {
	if c.TeamID == "" || c.UserID == "" || c.TriggerID == "" {
		return chat.Message{}, models.Errorf(models.BadRequest, "the request lacks its team, user or trigger_id")
	}
	return chat.Message{
		Delivery: "slack:" + c.TriggerID,
		From:     models.ChatIdentity{Service: models.ServiceSlack, Team: c.TeamID, ChatUser: c.UserID, ChatName: c.UserName},
		Line:     asTyped(c.Text),
		Later: func(ctx context.Context, reply string) error {
			return a.remote().Call(ctx, http.MethodPost, c.ResponseURL, "", newReply(reply), nil)
		},
	}, nil
}

func (a *App) remote() inbound.Remote { return inbound.Remote{API: a.API, UserAgent: "bdx"} }
