package notify

import "context"

// A batch stays within 28 KB even if each character takes six bytes of JSON.
const (
	teamsBatch = 5
	teamsTexts = 2500 // shared by the batch
)

type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string    `json:"contentType"`
	Content     teamsCard `json:"content"`
}

type teamsCard struct {
	Type    string         `json:"type"`
	Version string         `json:"version"`
	Body    []teamsElement `json:"body"`
}

// teamsElement is any of the few Adaptive Card elements in use.
type teamsElement struct {
	Type      string         `json:"type"`
	Separator bool           `json:"separator,omitempty"`
	Inlines   []teamsElement `json:"inlines,omitempty"`
	Text      string         `json:"text,omitempty"`
	Weight    string         `json:"weight,omitempty"`
	IsSubtle  bool           `json:"isSubtle,omitempty"`
	Actions   []teamsElement `json:"actions,omitempty"`
	Title     string         `json:"title,omitempty"`
	URL       string         `json:"url,omitempty"`
}

func sendTeams(ctx context.Context, to Target, batch []Message) error {
	card := teamsCard{Type: "AdaptiveCard", Version: "1.4"}
	for i, m := range flagCuts(batch, teamsTexts, plain) {
		headline := teamsLine(teamsElement{Text: fit(m.headline(), 150, plain), Weight: "Bolder"})
		headline.Separator = i > 0
		card.Body = append(card.Body, headline)
		if text := fit(m.Text, teamsTexts/len(batch), plain); text != "" {
			card.Body = append(card.Body, teamsLine(teamsElement{Text: text}))
		}
		card.Body = append(card.Body,
			teamsLine(teamsElement{Text: fit(m.byline(), 100, plain), IsSubtle: true}),
			teamsElement{Type: "ActionSet", Actions: []teamsElement{{Type: "Action.OpenUrl", Title: "Open in bdx", URL: m.Link}}},
		)
	}
	_, err := post(ctx, to.URL, teamsMessage{"message", []teamsAttachment{{"application/vnd.microsoft.card.adaptive", card}}}, nil)
	return err
}

// teamsLine makes a TextRun, which unlike a TextBlock reads no Markdown.
func teamsLine(run teamsElement) teamsElement {
	run.Type = "TextRun"
	return teamsElement{Type: "RichTextBlock", Inlines: []teamsElement{run}}
}
