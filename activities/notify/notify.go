// Package notify renders alerts for each service and sends them, once. An
// adapter says whether another attempt could help; its caller does the retrying.
package notify

import (
	"context"
	"strings"
	"time"

	"bdx/config"
	"bdx/models"
)

// Envelope is an alert as the outside sees it: in a webhook's body, and in the log.
type Envelope struct {
	Version int `json:"version"`
	models.Alert
	ProjectName  string       `json:"project_name,omitempty"`
	ProjectColor config.Color `json:"project_color,omitempty"`
	Link         string       `json:"deep_link"`
}

// Message is one attempt to deliver an envelope.
type Message struct {
	Envelope
	Attempt int       `json:"attempt"`
	SentAt  time.Time `json:"timestamp"`
}

// Target is where a channel's messages go.
type Target struct {
	URL     string // a webhook's, or the base of a bot's API
	Secret  string // a signing secret, or a bot's token
	Channel string // the chat channel or user that a bot posts to
}

// Adapter speaks to one service.
type Adapter struct {
	// Send posts from 1 to Batch messages as one. Its error holds no secret, and
	// is worth another attempt unless it is an *Error that says otherwise.
	Send  func(ctx context.Context, to Target, batch []Message) error
	Batch int
	// Gap is the time between two sends that keeps to the service's rate limit.
	Gap time.Duration
}

var adapters = map[models.Service]Adapter{
	models.ServiceWebhook:        {sendWebhook, 1, 0},
	models.ServiceSlack:          {sendSlack, slackBatch, time.Second},
	models.ServiceSlackDM:        {sendSlack, slackBatch, time.Second},
	models.ServiceSlackWebhook:   {sendSlackWebhook, slackBatch, time.Second},
	models.ServiceDiscord:        {sendDiscord, discordBatch, time.Second},
	models.ServiceDiscordWebhook: {sendDiscordWebhook, discordBatch, 2 * time.Second},
	models.ServiceTeams:          {sendTeams, teamsBatch, time.Second},
}

// For returns the adapter of one of models.Services.
func For(service models.Service) Adapter { return adapters[service] }

// Error is a service's refusal.
type Error struct {
	Reason string
	// Permanent means that the same message would be refused again.
	Permanent bool
	// RetryAfter is how long the service asked to be left alone.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Reason }

// headline is what happened, and to what, on one line.
func (e Envelope) headline() string { return joined(": ", e.Heading(), e.Title) }

// byline is the project, the issue and who asked, on one line.
func (e Envelope) byline() string {
	if e.Actor != "" {
		return joined(" · ", e.ProjectName, e.IssueID, "for "+e.Actor)
	}
	return joined(" · ", "bdx", e.ProjectName, e.IssueID)
}

// joined puts the parts that are not blank on one line.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if words := strings.Fields(part); len(words) > 0 {
			kept = append(kept, strings.Join(words, " "))
		}
	}
	return strings.Join(kept, separator)
}
