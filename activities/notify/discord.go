package notify

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A batch stays within five rows of buttons, and 6,000 characters of embeds.
const (
	discordBatch = 5
	discordTexts = 3900 // shared by the batch
)

// discordAgent has the form without which Discord may block a request.
const discordAgent = "DiscordBot (bdx, 1)"

// The kinds and styles of component.
const (
	discordRow       = 1
	discordButton    = 2
	discordSecondary = 2
)

type discordMessage struct {
	Embeds          []discordEmbed     `json:"embeds"`
	Components      []discordComponent `json:"components,omitempty"`
	AllowedMentions struct {
		Parse [0]string `json:"parse"`
	} `json:"allowed_mentions"`
	Nonce        string `json:"nonce,omitempty"`
	EnforceNonce bool   `json:"enforce_nonce,omitempty"`
}

type discordEmbed struct {
	Title       string    `json:"title"`
	Description string    `json:"description,omitempty"`
	URL         string    `json:"url,omitempty"`
	Color       uint32    `json:"color,omitempty"`
	Timestamp   time.Time `json:"timestamp"`
	Footer      struct {
		Text string `json:"text"`
	} `json:"footer"`
}

type discordComponent struct {
	Type       int                `json:"type"`
	Components []discordComponent `json:"components,omitempty"`
	Style      int                `json:"style,omitempty"`
	Label      string             `json:"label,omitempty"`
	CustomID   string             `json:"custom_id,omitempty"`
}

func sendDiscord(ctx context.Context, to Target, batch []Message) error {
	message := renderDiscord(batch)
	message.Components = discordButtons(batch)
	// The nonce makes Discord drop a repeat of a message whose answer was lost.
	nonce := sha256.New()
	nonce.Write([]byte(to.Channel))
	for _, m := range batch {
		nonce.Write([]byte(m.ID))
	}
	message.Nonce, message.EnforceNonce = hex.EncodeToString(nonce.Sum(nil)[:12]), true
	return discordError(post(ctx, to.URL+"/channels/"+url.PathEscape(to.Channel)+"/messages", message, func(h http.Header, _ []byte) {
		h.Set("Authorization", "Bot "+to.Secret)
		h.Set("User-Agent", discordAgent)
	}))
}

// sendDiscordWebhook asks Discord to wait, as a failure is otherwise silent.
func sendDiscordWebhook(ctx context.Context, to Target, batch []Message) error {
	u, err := url.Parse(to.URL)
	if err != nil {
		return errBadURL
	}
	query := u.Query()
	query.Set("wait", "true")
	u.RawQuery = query.Encode()
	return discordError(post(ctx, u.String(), renderDiscord(batch), func(h http.Header, _ []byte) { h.Set("User-Agent", discordAgent) }))
}

func renderDiscord(batch []Message) (message discordMessage) {
	for _, m := range flagCuts(batch, discordTexts, discordText) {
		embed := discordEmbed{
			Title:       fit(m.headline(), 256, discordTitle),
			Description: fit(m.Text, discordTexts/len(batch), discordText),
			Color:       uint32(m.ProjectColor),
			Timestamp:   m.CreatedAt,
		}
		// Discord refuses a message that links to a host with no dot, such as localhost.
		if link, err := url.Parse(m.Link); err == nil && strings.Contains(link.Hostname(), ".") {
			embed.URL = m.Link + "#" + m.ID // it shows one embed for each URL
			embed.Footer.Text = fit(m.byline(), 150, plain)
		} else {
			embed.Footer.Text = fit(joined(" · ", m.Link, m.byline()), 150, plain)
		}
		message.Embeds = append(message.Embeds, embed)
	}
	return message
}

// discordButtons returns a row for each alert. The rows follow all the embeds,
// so in a batch they say what they are for. A command may appear only once.
func discordButtons(batch []Message) (rows []discordComponent) {
	offered := map[string]bool{}
	for _, m := range flagCuts(batch, discordTexts, discordText) {
		row := discordComponent{Type: discordRow}
		for _, b := range m.Buttons {
			if offered[b.Command] {
				continue
			}
			if offered[b.Command] = true; len(batch) > 1 {
				b.Label = joined(" ", b.Label, m.IssueID, m.Title)
			}
			row.Components = append(row.Components, discordComponent{
				Type: discordButton, Style: discordSecondary, Label: fit(b.Label, 80, plain), CustomID: b.Command,
			})
		}
		if row.Components != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// discordError adds to a refusal what Discord says in its body.
func discordError(raw []byte, err error) error {
	var answer struct {
		Code       int     `json:"code"`
		RetryAfter float64 `json:"retry_after"`
	}
	if refused, ok := errors.AsType[*Error](err); ok && json.Unmarshal(raw, &answer) == nil {
		if refused.askedToWait(answer.RetryAfter); answer.Code != 0 {
			refused.Reason += fmt.Sprintf(" (Discord's code %d)", answer.Code)
		}
	}
	return err
}
