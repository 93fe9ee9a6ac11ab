package fakechat

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
)

func checkTeams(_ *http.Request, body []byte) error {
	var m struct {
		Type        string
		Attachments []struct {
			ContentType string
			Content     struct {
				Type, Version string
				Body          []struct{ Type string }
			}
		}
	}
	f := findings{json.Unmarshal(body, &m)}
	f.count("bytes", len(body), 1, 28_000)
	f.require(m.Type == "message" && len(m.Attachments) > 0, "this is not a message with a card")
	for _, a := range m.Attachments {
		f.require(a.ContentType == "application/vnd.microsoft.card.adaptive" && a.Content.Type == "AdaptiveCard", "this is not an Adaptive Card")
		f.require(a.Content.Version <= "1.4", "version %s may not be shown", a.Content.Version)
		for _, element := range a.Content.Body {
			f.require(slices.Contains([]string{"RichTextBlock", "ActionSet"}, element.Type), "a %s may read its text as Markdown", element.Type)
		}
	}
	return errors.Join(f...)
}
