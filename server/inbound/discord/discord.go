// Package discord takes slash commands and button clicks from Discord, by
// signed request or from the gateway, and hands them to the chat router.
package discord

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"bdx/models"
	"bdx/server/inbound"
	"bdx/server/inbound/chat"
)

// The interaction types, and the types of the responses to them.
const (
	typePing, typeCommand, typeComponent = 1, 2, 3
	pong, withMessage, deferredMessage   = 1, 4, 5
)

const (
	flagEphemeral = 64
	maxContent    = 2000
)

var errMalformed = models.Errorf(models.BadRequest, "the body is not a Discord interaction")

// App is bdx's side of a Discord application. Its secrets are "" while unset.
type App struct {
	Router    *chat.Router
	API       string
	PublicKey func() string
	BotToken  func() string
}

// interaction holds what bdx uses of a command or a click.
type interaction struct {
	ID            string `json:"id"`
	ApplicationID string `json:"application_id"`
	Type          int    `json:"type"`
	Token         string `json:"token"`
	User          user   `json:"user"` // in a direct message
	Member        struct {
		User user `json:"user"`
	} `json:"member"`
	Data struct {
		CustomID string   `json:"custom_id"`
		Options  []option `json:"options"`
	} `json:"data"`
}

type user struct {
	ID       string `json:"id"`
	Username string `json:"username"`
}

// option is a subcommand with its options, or one of those.
type option struct {
	Name    string   `json:"name"`
	Value   any      `json:"value"`
	Options []option `json:"options"`
}

type response struct {
	Type int      `json:"type"`
	Data *message `json:"data,omitempty"`
}

type message struct {
	Content         string `json:"content,omitempty"`
	Flags           int    `json:"flags,omitempty"`
	AllowedMentions struct {
		Parse [0]string `json:"parse"` // nobody
	} `json:"allowed_mentions"`
}

// Hook returns the route that Discord posts to.
func (a *App) Hook() inbound.Hook {
	return inbound.Hook{Path: "/echo/discord/interactions", Secret: a.PublicKey, Open: a.open}
}

func (a *App) open(header http.Header, body []byte, publicKey string) (inbound.Delivery, error) {
	key, err := hex.DecodeString(publicKey)
	if err != nil || len(key) != ed25519.PublicKeySize {
		return inbound.Delivery{}, models.Errorf(models.Unavailable, "the configured public key is not 64 hex digits")
	}
	timestamp := header.Get("X-Signature-Timestamp")
	signature, err := hex.DecodeString(header.Get("X-Signature-Ed25519"))
	if err != nil || !ed25519.Verify(key, slices.Concat([]byte(timestamp), body), signature) {
		return inbound.Delivery{}, inbound.ErrSignature
	}
	if err := inbound.CheckTime(timestamp); err != nil {
		return inbound.Delivery{}, err
	}
	var in interaction
	if json.Unmarshal(body, &in) != nil {
		return inbound.Delivery{}, errMalformed
	}
	return a.delivery(in)
}

func (a *App) delivery(in interaction) (inbound.Delivery, error) {
	if in.Type == typePing {
		return inbound.Fixed(response{Type: pong}), nil
	}
	if in.ID == "" || in.Type != typeCommand && in.Type != typeComponent {
		return inbound.Delivery{}, errMalformed
	}
	from := cmp.Or(in.Member.User, in.User)
	m := chat.Message{
		Delivery: "discord:" + in.ID,
		From:     models.ChatIdentity{Service: models.ServiceDiscord, ChatUser: from.ID, ChatName: from.Username},
		Line:     in.line(),
		Later: func(ctx context.Context, reply string) error {
			original := a.API + "/webhooks/" + url.PathEscape(in.ApplicationID) + "/" + url.PathEscape(in.Token) + "/messages/@original"
			return a.remote().Call(ctx, http.MethodPatch, original, "", message{Content: verbatim(reply)}, nil)
		},
	}
	return inbound.Delivery{ID: m.Delivery, From: m.From.Key(), Handle: func(ctx context.Context) (any, error) {
		reply := a.Router.Answer(ctx, m)
		if reply == "" {
			return response{deferredMessage, &message{Flags: flagEphemeral}}, nil
		}
		return response{withMessage, &message{Content: verbatim(reply), Flags: flagEphemeral}}, nil
	}}, nil
}

// line returns the interaction as it would be typed in Slack.
func (in interaction) line() string {
	if len(in.Data.Options) == 0 {
		return in.Data.CustomID
	}
	subcommand := in.Data.Options[0]
	var project, target, text string
	for _, o := range subcommand.Options {
		switch value, _ := o.Value.(string); o.Name {
		case projectOption:
			project = "--project " + value
		case textOption:
			text = value
		default:
			target = value
		}
	}
	return strings.Join([]string{subcommand.Name, target, project, text}, " ")
}

// verbatim puts text in a code block that it cannot close, so that nothing in
// it is taken for Markdown.
func verbatim(text string) string {
	const opening, closing = "```\n", "\n```"
	return opening + chat.Fit(strings.ReplaceAll(text, "``", "`\u200b`\u200b"), maxContent-len(opening+closing)) + closing
}

func (a *App) remote() inbound.Remote {
	remote := inbound.Remote{API: a.API, UserAgent: "DiscordBot (bdx, 1)"}
	if strings.HasPrefix(a.API, "https://discord.com/") {
		remote.Domains = []string{"discord.gg"} // where its gateway is
	}
	return remote
}
