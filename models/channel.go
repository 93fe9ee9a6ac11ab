package models

import (
	"slices"
	"time"

	"bdx/config"
)

// Service is the way in which a channel is reached.
type Service string

// The services.
const (
	ServiceWebhook        Service = "webhook"
	ServiceSlack          Service = "slack"    // a channel, through the bot
	ServiceSlackDM        Service = "slack_dm" // whoever asked for the work, through the bot
	ServiceSlackWebhook   Service = "slack_webhook"
	ServiceDiscord        Service = "discord" // a channel, through the bot
	ServiceDiscordWebhook Service = "discord_webhook"
	ServiceTeams          Service = "teams"
)

// Services lists every service.
var Services = []Service{
	ServiceWebhook, ServiceSlack, ServiceSlackDM, ServiceSlackWebhook, ServiceDiscord, ServiceDiscordWebhook, ServiceTeams,
}

// TakesURL reports whether the service's channels have a secret URL.
func (s Service) TakesURL() bool { return !s.TakesTarget() && s != ServiceSlackDM }

// TakesTarget reports whether the service's channels name a chat channel.
func (s Service) TakesTarget() bool { return s == ServiceSlack || s == ServiceDiscord }

// ConfiguredChannel is the id of the webhook that the configuration names.
const ConfiguredChannel = "ch_configured"

// IntegrationsPage is the path of the page that sets channels up.
const IntegrationsPage = "/console/integrations"

// CheckChannelURL refuses a URL that is not fit to carry alerts. The error
// leaves the URL out, as it is a secret.
func CheckChannelURL(raw string) error {
	if !config.IsSecureURL(raw) {
		return Errorf(BadRequest, "the URL must use https, or http on loopback")
	}
	return nil
}

// The breaker: so many failures within the window pause a channel until the
// first of them has left it.
const (
	breakerFailures = 3
	breakerWindow   = 5 * time.Minute
)

// Channel is somewhere that alerts go. Its URL and secret are in the vault.
type Channel struct {
	ID      string  `json:"id"`
	Name    string  `json:"name"`
	Service Service `json:"service"`
	Target  string  `json:"target,omitempty"` // the chat channel that a bot posts to
	// Projects and Kinds route alerts. An empty list takes all.
	Projects []string    `json:"projects" gorm:"serializer:json"`
	Kinds    []AlertKind `json:"kinds" gorm:"serializer:json"`

	// PausedUntil holds back every send: for the service's rate limit, its
	// Retry-After, or the breaker.
	PausedUntil time.Time   `json:"-"`
	Failures    []time.Time `json:"-" gorm:"serializer:json"` // those in the breaker's window

	CreatedAt time.Time `json:"created_at"`
}

// Takes reports whether the alert is routed to the channel.
func (c Channel) Takes(a Alert) bool {
	return c.TakesKind(a.Kind) &&
		(len(c.Projects) == 0 || slices.Contains(c.Projects, a.ProjectID)) &&
		(c.Service != ServiceSlackDM || a.Actor != "")
}

// TakesKind reports whether alerts of the kind are routed to the channel.
func (c Channel) TakesKind(kind AlertKind) bool {
	return len(c.Kinds) == 0 || slices.Contains(c.Kinds, kind)
}

// Pause holds the channel back until at least the given time.
func (c *Channel) Pause(until time.Time) {
	if until.After(c.PausedUntil) {
		c.PausedUntil = until
	}
}

// CountFailure tells the breaker that a message failed with its quick tries spent.
func (c *Channel) CountFailure(now time.Time) {
	c.Failures = append(slices.DeleteFunc(c.Failures, func(at time.Time) bool { return now.Sub(at) >= breakerWindow }), now)
	if len(c.Failures) >= breakerFailures {
		c.Pause(c.Failures[0].Add(breakerWindow))
	}
}

// URLName is the name of the channel's URL in the vault.
func (c Channel) URLName() string { return c.vaultName("url") }

// SecretName is the name of the channel's signing secret in the vault.
func (c Channel) SecretName() string { return c.vaultName("secret") }

func (c Channel) vaultName(field string) string {
	if c.ID == ConfiguredChannel {
		return "notify.webhook." + field
	}
	return c.ID + "." + field
}
