package dialect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"bdx/models"
)

type claudeEvent struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Session string `json:"session_id"`
	// Parent is set on the events of a subagent.
	Parent  string `json:"parent_tool_use_id"`
	Message struct {
		ID      string       `json:"id"`
		Usage   *claudeUsage `json:"usage"`
		Content []struct {
			Type      string `json:"type"`
			Text      string `json:"text"`
			Thinking  string `json:"thinking"`
			ID        string `json:"id"`
			Name      string `json:"name"`
			ToolUseID string `json:"tool_use_id"`
		} `json:"content"`
	} `json:"message"`
	Attempt     int `json:"attempt"`
	ErrorStatus int `json:"error_status"`
	RateLimit   struct {
		Status   string `json:"status"`
		ResetsAt int64  `json:"resetsAt"`
	} `json:"rate_limit_info"`
	claudeResult
}

type claudeResult struct {
	IsError      bool     `json:"is_error"`
	Result       string   `json:"result"`
	Errors       []string `json:"errors"`
	APIStatus    int      `json:"api_error_status"`
	LocalCommand string   `json:"local_command"`
	Denials      []struct {
		Tool string `json:"tool_name"`
	} `json:"permission_denials"`
	TotalCost *float64     `json:"total_cost_usd"`
	Usage     *claudeUsage `json:"usage"`
}

type claudeUsage struct {
	Input        int64 `json:"input_tokens"`
	CacheRead    int64 `json:"cache_read_input_tokens"`
	CacheCreated int64 `json:"cache_creation_input_tokens"`
	Output       int64 `json:"output_tokens"`
}

func (u *claudeUsage) tokens() models.Usage {
	if u == nil {
		return models.Usage{}
	}
	return models.Usage{InputTokens: new(u.Input + u.CacheRead + u.CacheCreated), OutputTokens: &u.Output}
}

// Claude reads the stream-json output of Claude Code.
func Claude(t *Transcript, line []byte) []models.Event {
	var e claudeEvent
	if json.Unmarshal(line, &e) != nil {
		return nil
	}
	switch {
	case e.Type == "assistant" || e.Type == "user":
		t.count(e.Message.ID, e.Message.Usage.tokens())
		return e.content(t)
	case e.Type == "result":
		e.conclude(t)
	case e.Type == "rate_limit_event" && e.RateLimit.Status == "rejected" && e.RateLimit.ResetsAt > 0:
		t.resetsAt = time.Unix(e.RateLimit.ResetsAt, 0)
	case e.Subtype == "init":
		t.Session = e.Session
	case e.Subtype == "api_retry":
		cause := "could not be reached"
		if e.ErrorStatus != 0 {
			cause = fmt.Sprint("answered ", e.ErrorStatus)
		}
		return []models.Event{trouble(fmt.Sprintf("The model API %s; retry %d.", cause, e.Attempt))}
	}
	return nil
}

func (e claudeEvent) content(t *Transcript) (events []models.Event) {
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "tool_use":
			t.Ending = nil
			events = append(events, t.startTool(block.ID, block.Name))
		case block.Type == "tool_result":
			events = append(events, t.endTool(block.ToolUseID))
		case block.Type == "thinking":
			events = append(events, thought(block.Thinking))
		case block.Type == "text" && e.Type == "assistant" && e.Parent == "":
			events = append(events, t.say(block.Text))
		}
	}
	return events
}

// conclude does not go by the subtype alone, which is "success" after an API
// error and after a denied permission too.
func (e claudeEvent) conclude(t *Transcript) {
	if e.TotalCost != nil && *e.TotalCost > 0 { // a run that never reached the model says 0
		t.Total.CostUSD = e.TotalCost
	}
	t.Usage = t.Usage.Plus(e.Usage.tokens())
	switch {
	case e.IsError || e.Subtype != "success":
		t.fail(cmp.Or(e.Result, strings.Join(e.Errors, "; "), "Claude Code ended with "+e.Subtype+"."))
		t.Ending.Limited = t.Ending.Limited || e.APIStatus == http.StatusTooManyRequests
		if t.Answer == e.Result {
			t.Answer = ""
		}
	case len(e.Denials) > 0:
		var tools []string
		for _, denial := range e.Denials {
			tools = append(tools, denial.Tool)
		}
		slices.Sort(tools)
		t.Ending = &Ending{Failure: "The agent was denied permission to use " + strings.Join(slices.Compact(tools), ", ") + ", so its work may be incomplete."}
	case e.LocalCommand != "":
		t.Ending = &Ending{Failure: "Claude Code took the prompt for its own /" + e.LocalCommand + " command. Upgrade it to 2.1.248 or later."}
	default:
		t.Answer, t.Ending = cmp.Or(e.Result, t.Answer), &Ending{}
	}
}
