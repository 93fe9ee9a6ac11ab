package dialect

import (
	"encoding/json"

	"bdx/activities/providers/local/bridge"
	"bdx/models"
)

// ACP reads what the bridge prints of its talk with an ACP agent.
func ACP(t *Transcript, line []byte) []models.Event {
	var l bridge.Line
	if json.Unmarshal(line, &l) != nil {
		return nil
	}
	switch l.Kind {
	case bridge.Session:
		t.Session = l.ID
	case bridge.Message:
		return []models.Event{t.say(l.Text)}
	case bridge.Thought:
		return []models.Event{thought(l.Text)}
	case bridge.ToolStart:
		return []models.Event{t.startTool(l.ID, l.Text)}
	case bridge.ToolEnd:
		return []models.Event{t.endTool(l.ID)}
	case bridge.End:
		t.Usage, t.Total, t.Ending = l.Tokens, models.Usage{CostUSD: l.TotalCostUSD}, &Ending{}
		if l.Text != "" {
			t.fail(l.Text)
		}
	}
	return nil
}
