package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"time"
)

const limitMessage = "You've hit your usage limit."

var stdin = json.NewDecoder(os.Stdin)

// emit prints a line, with each value filled in as JSON.
func emit(format string, values ...any) {
	for i, value := range values {
		values[i] = must(json.Marshal(value))
	}
	fmt.Printf(format+"\n", values...)
}

// after returns the argument that follows name, or "".
func after(name string) string {
	if i := slices.Index(os.Args, name); i > 0 {
		return os.Args[i+1]
	}
	return ""
}

type claude struct{}

func (claude) listen() (string, string) {
	var input struct{ Message struct{ Content string } }
	check(stdin.Decode(&input))
	return input.Message.Content, after("--resume")
}

func (claude) begin(session string) {
	emit(`{"type":"system","subtype":"init","session_id":%s}`, session)
}

func (claude) say(text string) {
	emit(`{"type":"assistant","message":{"content":[{"type":"text","text":%s}]}}`, text)
}

func (claude) tool(id string, done bool) {
	if done {
		emit(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%s}]}}`, id)
		return
	}
	emit(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":%s,"name":"Bash"}]}}`, id)
}

func (claude) end(summary, failure string, run int) {
	emit(`{"type":"result","subtype":"success","is_error":%s,"result":%s,"total_cost_usd":%s,"usage":{"input_tokens":100,"output_tokens":10}}`,
		failure != "", summary+failure, float64(run)/100)
}

func (c claude) limit(until time.Time, run int) {
	emit(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%s}}`, until.Unix())
	c.end("", limitMessage, run)
}

type codex struct{}

func (codex) listen() (string, string) { return string(must(io.ReadAll(os.Stdin))), after("resume") }

func (codex) begin(session string) { emit(`{"type":"thread.started","thread_id":%s}`, session) }

func (codex) say(text string) {
	emit(`{"type":"item.completed","item":{"type":"agent_message","text":%s}}`, text)
}

func (codex) tool(id string, done bool) {
	stage := "item.started"
	if done {
		stage = "item.completed"
	}
	emit(`{"type":%s,"item":{"id":%s,"type":"command_execution"}}`, stage, id)
}

func (c codex) end(summary, failure string, run int) {
	if failure != "" {
		emit(`{"type":"turn.failed","error":{"message":%s}}`, failure)
		return
	}
	c.say(summary)
	emit(`{"type":"turn.completed","usage":{"input_tokens":%s,"output_tokens":%s}}`, 100*run, 10*run)
}

func (c codex) limit(until time.Time, run int) {
	c.end("", limitMessage+" Try again at "+until.Format("Jan 2, 2006 3:04 PM."), run)
}
