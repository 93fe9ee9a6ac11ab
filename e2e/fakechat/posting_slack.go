package fakechat

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
)

const installCode = "install-code"

type postedBlocks struct {
	Channel   string `json:"channel"`
	Text      string `json:"text"`
	LinkNames bool   `json:"link_names"`
	Blocks    []struct {
		Type     string            `json:"type"`
		Text     postedText        `json:"text"`
		Elements []json.RawMessage `json:"elements"`
	} `json:"blocks"`
}

type postedText struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Verbatim bool   `json:"verbatim"`
	Emoji    *bool  `json:"emoji"`
}

var (
	slackPing = regexp.MustCompile(`<[!@#]`)
	// slackEscaped matches text in which every &, < and > is a whole entity or part of a link.
	slackEscaped = regexp.MustCompile(`^([^&<>]|&(amp|lt|gt);|<https?://[^<>|]+\|Open in bdx>)*$`)
)

func checkSlackBot(req *http.Request, body []byte) error {
	var f findings
	var m postedBlocks
	f.require(req.Header.Get("Authorization") == "Bearer "+PostingSlackToken, "invalid_auth")
	f.require(json.Unmarshal(body, &m) == nil && m.Channel != "", "channel_not_found")
	return errors.Join(append(f, checkSlackMessage(req, body))...)
}

func checkSlackMessage(_ *http.Request, body []byte) error {
	var m postedBlocks
	f := findings{json.Unmarshal(body, &m)}
	total := 0
	text := func(what string, t postedText, most int) {
		total += f.length(what, t.Text, 1, most)
		f.require(t.Type == "plain_text" && !t.Verbatim || t.Type == "mrkdwn" && t.Verbatim, "%s would be parsed for mentions", what)
		f.require(t.Type == "plain_text" && t.Emoji != nil && !*t.Emoji || t.Type == "mrkdwn" && t.Emoji == nil, "%s has the wrong emoji field", what)
		f.require(!slackPing.MatchString(t.Text) && slackEscaped.MatchString(t.Text), "%s is not escaped: %q", what, t.Text)
	}
	text("text", postedText{Type: "plain_text", Text: m.Text, Emoji: new(false)}, 4000)
	f.require(!m.LinkNames, "link_names would ping")
	f.count("blocks", len(m.Blocks), 1, 50)
	for _, block := range m.Blocks {
		switch block.Type {
		case "header":
			f.require(block.Text.Type == "plain_text", "a header must be plain")
			text("header", block.Text, 150)
		case "section":
			text("section", block.Text, 3000)
		case "context":
			f.count("context elements", len(block.Elements), 1, 10)
			for _, raw := range block.Elements {
				var t postedText
				f = append(f, json.Unmarshal(raw, &t))
				text("context", t, 3000)
			}
		case "actions":
			f.count("actions", len(block.Elements), 1, 25)
			ids := map[string]bool{}
			for _, raw := range block.Elements {
				var button struct {
					Text     postedText `json:"text"`
					ActionID string     `json:"action_id"`
					Value    string     `json:"value"`
				}
				f = append(f, json.Unmarshal(raw, &button))
				text("label", button.Text, 75)
				total += f.length("action_id", button.ActionID, 1, 255) + f.length("value", button.Value, 1, 2000)
				f.require(!ids[button.ActionID], "action_id %s is repeated", button.ActionID)
				ids[button.ActionID] = true
			}
		default:
			f.require(false, "unknown block %q", block.Type)
		}
	}
	f.count("characters in all", total, 1, 13_000)
	return errors.Join(f...)
}

// consentToInstall plays an admin who agrees at once.
func consentToInstall(w http.ResponseWriter, req *http.Request) {
	asked := req.URL.Query()
	if asked.Get("client_id") != PostingClientID || asked.Get("scope") == "" {
		http.Error(w, "invalid client_id or scope", http.StatusBadRequest)
		return
	}
	back := url.Values{"code": {installCode}, "state": {asked.Get("state")}}
	http.Redirect(w, req, asked.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func exchangeInstallCode(w http.ResponseWriter, req *http.Request) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if id, secret, _ := req.BasicAuth(); id != PostingClientID || secret != PostingClientSecret || req.FormValue("code") != installCode {
		fmt.Fprint(w, `{"ok":false,"error":"invalid_code"}`)
		return
	}
	fmt.Fprintf(w, `{"ok":true,"access_token":%q,"token_type":"bot","bot_user_id":"U0BOT","team":{"id":"T1"}}`, PostingSlackToken)
}
