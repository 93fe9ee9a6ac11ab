package fakechat

import (
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
)

type postedEmbeds struct {
	Content string `json:"content"`
	Nonce   string `json:"nonce"`
	Embeds  []struct {
		Title, Description, URL string
		Color                   int
		Footer                  struct{ Text string }
	} `json:"embeds"`
	Components []struct {
		Type       int
		Components []struct {
			Type, Style int
			Label       string
			CustomID    string `json:"custom_id"`
		}
	} `json:"components"`
	AllowedMentions struct{ Parse []string } `json:"allowed_mentions"`
}

func checkDiscordBot(req *http.Request, body []byte) error {
	m, f := checkEmbeds(req, body)
	f.require(req.Header.Get("Authorization") == "Bot "+PostingDiscordToken, "the token is wrong")
	f.length("nonce", m.Nonce, 0, 25)
	f.count("rows", len(m.Components), 0, 5)
	ids := map[string]bool{}
	for _, row := range m.Components {
		f.require(row.Type == 1, "a component is not a row")
		f.count("buttons", len(row.Components), 1, 5)
		for _, button := range row.Components {
			f.require(button.Type == 2 && button.Style >= 1 && button.Style <= 4, "a component is not a button")
			f.length("label", button.Label, 1, 80)
			f.length("custom_id", button.CustomID, 1, 100)
			f.require(!ids[button.CustomID], "custom_id %s is repeated", button.CustomID)
			ids[button.CustomID] = true
		}
	}
	return errors.Join(f...)
}

func checkDiscordWebhook(req *http.Request, body []byte) error {
	m, f := checkEmbeds(req, body)
	f.require(req.URL.Query().Get("wait") == "true", "a failure would be silent")
	f.require(m.Components == nil && m.Nonce == "", "a webhook takes no buttons or nonce")
	return errors.Join(f...)
}

// wellFormed matches the addresses that Discord takes: their host has a dot.
var wellFormed = regexp.MustCompile(`^https?://[^/:.]+\.[^/:.]`)

func checkEmbeds(req *http.Request, body []byte) (m postedEmbeds, f findings) {
	f = append(f, json.Unmarshal(body, &m))
	f.require(strings.HasPrefix(req.UserAgent(), "DiscordBot ("), "the user agent is not a bot's")
	f.require(m.AllowedMentions.Parse != nil && len(m.AllowedMentions.Parse) == 0, "mentions would ping")
	f.length("content", m.Content, 0, 2000)
	f.count("embeds", len(m.Embeds), 1, 10)
	total, urls := 0, map[string]bool{}
	for _, e := range m.Embeds {
		total += f.length("title", e.Title, 1, 256) + f.length("description", e.Description, 0, 4096) + f.length("footer", e.Footer.Text, 1, 2048)
		f.count("as the colour", e.Color, 0, 0xffffff)
		f.require(e.URL == "" || wellFormed.MatchString(e.URL), "%q is not a well formed URL", e.URL)
		f.require(e.URL == "" || !urls[e.URL], "the embed for %q would not be shown", e.URL)
		urls[e.URL] = true
	}
	f.count("characters in all", total, 1, 6000)
	return m, f
}
