package dialect

import (
	"cmp"
	"encoding/json"

	"bdx/models"
)

type codexEvent struct {
	Type    string `json:"type"`
	Thread  string `json:"thread_id"`
	Message string `json:"message"`
	Error   struct {
		Message string `json:"message"`
	} `json:"error"`
	Item struct {
		ID      string `json:"id"`
		Type    string `json:"type"`
		Text    string `json:"text"`
		Message string `json:"message"`
	} `json:"item"`
	Usage struct {
		Input  *int64 `json:"input_tokens"`
		Output *int64 `json:"output_tokens"`
	} `json:"usage"`
}

// Codex reads the output of codex exec --json. Its error events also occur in
// runs that succeed, so only the end of the turn decides.
func Codex(t *Transcript, line []byte) []models.Event {
	var e codexEvent
	if json.Unmarshal(line, &e) != nil {
		return nil
	}
	switch e.Type {
	case "thread.started":
		t.Session = e.Thread
	case "turn.completed":
		t.Total, t.Ending = models.Usage{InputTokens: e.Usage.Input, OutputTokens: e.Usage.Output}, &Ending{}
	case "turn.failed":
		t.fail(cmp.Or(e.Error.Message, "Codex failed, and did not say why."))
	case "error":
		return []models.Event{trouble(e.Message)}
	case "item.started":
		return []models.Event{t.startTool(e.Item.ID, e.Item.Type)}
	case "item.completed":
		return []models.Event{e.completed(t)}
	}
	return nil
}

func (e codexEvent) completed(t *Transcript) models.Event {
	switch e.Item.Type {
	case "agent_message":
		return t.say(e.Item.Text)
	case "reasoning":
		return thought(e.Item.Text)
	case "error":
		return trouble(e.Item.Message)
	}
	call := t.endTool(e.Item.ID)
	call.Name = e.Item.Type // not every item announces its start
	return call
}
