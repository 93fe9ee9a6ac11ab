package discord

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"bdx/server/inbound"
	"bdx/server/inbound/chat"
)

const (
	typeChatInput, typeSubcommand, typeString = 1, 1, 3
	projectOption, textOption                 = "project", "text"
	maxSubcommands, maxDescription            = 25, 100
)

// permissions are to view channels, send messages and embed links.
const permissions = "19456"

// definition describes a command, a subcommand or an option to Discord.
type definition struct {
	Type        int          `json:"type"`
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Required    bool         `json:"required,omitempty"`
	Options     []definition `json:"options,omitempty"`
}

// Registration returns what registers /bdx once there is a bot token, and
// again if the commands change. The command is global, so it serves guilds that
// add the bot later, and direct messages; the application's others are left alone.
func (a *App) Registration() inbound.Connection {
	key := func() string {
		if token := a.BotToken(); token != "" {
			return fmt.Sprint(token, a.command())
		}
		return ""
	}
	var applicationID string
	run := func(ctx context.Context, _ string, up func()) (err error) {
		if applicationID, err = a.register(ctx); err == nil {
			up()
		}
		return err
	}
	return inbound.Connection{Name: "Discord commands", Key: key, Run: run, InstallURL: func() string { return a.installURL(applicationID) }}
}

// installURL needs no callback: Discord adds the bot as soon as someone consents.
func (a *App) installURL(applicationID string) string {
	site, _, _ := strings.Cut(a.API, "/api")
	query := url.Values{"client_id": {applicationID}, "scope": {"bot applications.commands"}, "permissions": {permissions}}
	return site + "/oauth2/authorize?" + query.Encode()
}

func (a *App) register(ctx context.Context) (applicationID string, _ error) {
	var application struct {
		ID string `json:"id"`
	}
	bot := "Bot " + a.BotToken()
	if err := a.remote().Call(ctx, http.MethodGet, a.API+"/applications/@me", bot, nil, &application); err != nil {
		return "", err
	}
	return application.ID, a.remote().Call(ctx, http.MethodPost, a.API+"/applications/"+url.PathEscape(application.ID)+"/commands", bot, a.command(), nil)
}

func (a *App) command() definition {
	bdx := definition{Type: typeChatInput, Name: "bdx", Description: "Hand issues to coding agents"}
	commands := a.Router.List()
	for _, c := range commands[:min(len(commands), maxSubcommands)] {
		sub := definition{Type: typeSubcommand, Name: c.Name, Description: chat.Fit(c.Summary, maxDescription)}
		add := func(name, description string, required bool) {
			sub.Options = append(sub.Options, definition{Type: typeString, Name: name, Description: description, Required: required})
		}
		if c.Target != "" {
			name := strings.ToLower(c.Target)
			add(name, "The "+name, !c.Optional || c.Text != "") // required options come first
		}
		if c.Text != "" {
			add(textOption, "Your "+strings.ToLower(c.Text), !c.TextOptional)
		}
		if c.Name != "link" && c.Name != "help" {
			add(projectOption, "The project, where it cannot be inferred", false)
		}
		bdx.Options = append(bdx.Options, sub)
	}
	return bdx
}
