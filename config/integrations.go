package config

import (
	"fmt"
	"strconv"
	"strings"
)

// The names under which the Vault gives these secrets, configured or saved.
const (
	SlackBotToken      = "slack.bot_token"
	SlackAppToken      = "slack.app_token"
	SlackSigningSecret = "slack.signing_secret"
	SlackClientID      = "slack.client_id"
	SlackClientSecret  = "slack.client_secret"

	DiscordBotToken  = "discord.bot_token"
	DiscordPublicKey = "discord.public_key"
)

// ConsoleSecrets lists the settings that an admin may save in the console.
var ConsoleSecrets = []string{
	SlackBotToken, SlackAppToken, SlackSigningSecret, SlackClientID, SlackClientSecret,
	DiscordBotToken, DiscordPublicKey,
}

// Slack configures the Slack app. Read its secrets through the Vault.
type Slack struct {
	BotToken      Secret `key:"bot_token"`
	AppToken      Secret `key:"app_token"`
	SigningSecret Secret `key:"signing_secret"`
	ClientID      Secret `key:"client_id"`
	ClientSecret  Secret `key:"client_secret"`
	APIURL        string `key:"api_url" as:"url" default:"https://slack.com/api"`
}

// Discord configures the Discord app. Read its secrets through the Vault.
type Discord struct {
	BotToken  Secret `key:"bot_token"`
	PublicKey Secret `key:"public_key"`
	APIURL    string `key:"api_url" as:"url" default:"https://discord.com/api/v10"`
}

// Notify configures alerts.
type Notify struct {
	Webhook NotifyWebhook `key:"webhook"`
}

// NotifyWebhook is a signed webhook that gets every alert. Its URL is a
// secret too, as such URLs often hold one.
type NotifyWebhook struct {
	URL    Secret `key:"url"`
	Secret Secret `key:"secret"`
}

// Color is an RGB colour, written #rrggbb. The zero value means none.
type Color uint32

// UnmarshalText reads six hex digits, with or without the #.
func (c *Color) UnmarshalText(text []byte) error {
	digits := strings.TrimPrefix(string(text), "#")
	rgb, err := strconv.ParseUint(digits, 16, 24)
	if err != nil || len(digits) != 6 {
		return fmt.Errorf("%q is not a colour such as #2f81f7", text)
	}
	*c = Color(rgb)
	return nil
}

// MarshalText writes the colour as #rrggbb.
func (c Color) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "#%06x", uint32(c)), nil }
