package slack

import (
	"cmp"
	"regexp"
	"strings"

	"bdx/server/inbound/chat"
)

const maxReply = 3000

var (
	escaper   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	unescaper = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
	// markup matches a mention or a link: its sigil or scheme, target and label.
	markup = regexp.MustCompile(`<([@#!]|https?://|mailto:|tel:)([^<>|\s]+)(?:\|([^<>]*))?>`)
)

// reply is a message that only the sender sees, shown as it is written.
type reply struct {
	ResponseType    string `json:"response_type"`
	ReplaceOriginal bool   `json:"replace_original"`
	Text            string `json:"text"`
	Markdown        bool   `json:"mrkdwn"`
}

func newReply(text string) reply {
	return reply{ResponseType: "ephemeral", Text: chat.Fit(escaper.Replace(text), maxReply)}
}

// asTyped undoes Slack's escaping, and the links and mentions that it makes.
func asTyped(text string) string {
	return unescaper.Replace(markup.ReplaceAllStringFunc(text, func(match string) string {
		parts := markup.FindStringSubmatch(match)
		kind, target, label := parts[1], parts[2], parts[3]
		switch {
		case len(kind) == 1:
			return strings.Replace(kind, "!", "@", 1) + strings.TrimPrefix(cmp.Or(label, target), "@")
		case label == "" || label == kind+target:
			return kind + target
		case label == target || kind == "tel:":
			return label
		}
		return label + " (" + kind + target + ")"
	}))
}
