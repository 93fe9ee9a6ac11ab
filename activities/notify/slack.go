package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// A batch stays within 50 blocks, and well within the 13,000 characters past
// which Slack has been seen to refuse them.
const (
	slackBatch = 8
	slackTexts = 3000 // shared by the batch, and also the limit of one section
)

type slackMessage struct {
	Channel     string       `json:"channel,omitempty"`
	Text        string       `json:"text"` // what a notification shows
	Blocks      []slackBlock `json:"blocks"`
	Markdown    bool         `json:"mrkdwn"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
}

type slackBlock struct {
	Type     string       `json:"type"`
	Text     *slackString `json:"text,omitempty"`
	Elements []any        `json:"elements,omitempty"` // slackStrings or slackButtons
}

type slackString struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Verbatim bool   `json:"verbatim,omitempty"`
	// Emoji is for plain text alone. Unless it is false, :names: become pictures.
	Emoji *bool `json:"emoji,omitempty"`
}

type slackButton struct {
	Type     string       `json:"type"`
	Text     *slackString `json:"text"`
	ActionID string       `json:"action_id"`
	Value    string       `json:"value"`
}

// slackTransient lists the errors that Slack documents as passing.
var slackTransient = []string{
	"ratelimited", "rate_limited", "service_unavailable", "fatal_error", "internal_error", "request_timeout",
	"org_login_required", "team_added_to_org", // while a workspace moves into an organization
}

// slackCode keeps an answer that quotes the request out of an error.
var slackCode = regexp.MustCompile(`^[a-z_]{1,40}$`)

func sendSlack(ctx context.Context, to Target, batch []Message) error {
	message := renderSlack(batch, true)
	message.Channel = to.Channel
	raw, err := post(ctx, to.URL+"/chat.postMessage", message, func(h http.Header, _ []byte) {
		h.Set("Authorization", "Bearer "+to.Secret)
	})
	if err != nil {
		return err
	}
	var answer struct {
		OK    bool   `json:"ok"`
		Error string `json:"error"`
	}
	if json.Unmarshal(raw, &answer) == nil && answer.OK {
		return nil
	}
	if !slackCode.MatchString(answer.Error) {
		return errors.New("the answer is not Slack's")
	}
	return &Error{Reason: "Slack answered " + answer.Error, Permanent: !slices.Contains(slackTransient, answer.Error)}
}

// sendSlackWebhook offers no buttons, whose clicks would go to whichever app
// owns the webhook.
func sendSlackWebhook(ctx context.Context, to Target, batch []Message) error {
	raw, err := post(ctx, to.URL, renderSlack(batch, false), nil)
	if refused, ok := errors.AsType[*Error](err); ok && slackCode.Match(raw) {
		refused.Reason += ": " + string(raw)
	}
	return err
}

func renderSlack(batch []Message, buttons bool) slackMessage {
	message := slackMessage{Text: fit(batch[0].headline(), 300, slackText)}
	if len(batch) > 1 {
		message.Text += fmt.Sprintf(" (and %d more)", len(batch)-1)
	}
	for _, m := range flagCuts(batch, slackTexts, slackText) {
		blocks := []slackBlock{{Type: "header", Text: slackPlain(m.headline(), 150)}}
		if text := slackPlain(m.Text, slackTexts/len(batch)); text.Text != "" {
			blocks = append(blocks, slackBlock{Type: "section", Text: text})
		}
		link := slackString{Type: "mrkdwn", Text: "<" + slackText.Replace(m.Link) + "|Open in bdx>", Verbatim: true}
		blocks = append(blocks, slackBlock{Type: "context", Elements: []any{slackPlain(m.byline(), 150), link}})
		if buttons && len(m.Buttons) > 0 {
			actions := slackBlock{Type: "actions"}
			for _, b := range m.Buttons {
				verb, _, _ := strings.Cut(b.Command, " ")
				actions.Elements = append(actions.Elements, slackButton{"button", slackPlain(b.Label, 75), verb, b.Command})
			}
			blocks = append(blocks, actions)
		}
		message.Blocks = append(message.Blocks, blocks...)
	}
	return message
}

func slackPlain(text string, limit int) *slackString {
	return &slackString{Type: "plain_text", Text: fit(text, limit, slackText), Emoji: new(false)}
}
