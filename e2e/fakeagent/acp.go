package main

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

// acp is the agent's side of the Agent Client Protocol.
type acp struct {
	session  string
	promptID json.RawMessage
}

type rpc struct {
	ID     json.RawMessage
	Method string
	Params struct {
		SessionID string
		Prompt    []struct{ Text string }
	}
	Result struct{ Outcome struct{ OptionID string } }
}

func receive() (message rpc) {
	check(stdin.Decode(&message))
	return message
}

func (a *acp) listen() (string, string) {
	for {
		switch call := receive(); call.Method {
		case "initialize":
			emit(`{"jsonrpc":"2.0","id":%s,"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}}`, call.ID)
		case "session/new":
			a.session = rand.Text()
			check(os.WriteFile(filepath.Join(os.Getenv("HOME"), a.session), nil, 0o600))
			emit(`{"jsonrpc":"2.0","id":%s,"result":{"sessionId":%s}}`, call.ID, a.session)
		case "session/load":
			a.session = call.Params.SessionID
			a.say("This is a replay.")
			emit(`{"jsonrpc":"2.0","id":%s,"result":{}}`, call.ID)
		case "session/prompt":
			a.promptID = call.ID
			return call.Params.Prompt[0].Text, a.session
		default:
			emit(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"Method not found"}}`, call.ID)
		}
	}
}

func (*acp) begin(string) {}

func (a *acp) update(format string, values ...any) {
	emit(`{"jsonrpc":"2.0","method":"session/update","params":{"update":`+format+`,"sessionId":%s}}`, append(values, a.session)...)
}

// say sends two chunks, so that a secret is split.
func (a *acp) say(text string) {
	runes := []rune(text)
	for _, chunk := range [][]rune{runes[:len(runes)/2], runes[len(runes)/2:]} {
		a.update(`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%s}}`, string(chunk))
	}
}

func (a *acp) tool(id string, done bool) {
	if done {
		a.update(`{"sessionUpdate":"tool_call_update","toolCallId":%s,"status":"completed"}`, id)
		return
	}
	a.update(`{"sessionUpdate":"tool_call","toolCallId":%s,"title":"sh","kind":"execute"}`, id)
	emit(`{"jsonrpc":"2.0","id":%s,"method":"session/request_permission","params":{"sessionId":%s,"toolCall":{"toolCallId":%s},"options":[`+
		`{"optionId":"no","name":"No","kind":"reject_once"},{"optionId":"yes","name":"Yes","kind":"allow_once"}]}}`, id, a.session, id)
	if receive().Result.Outcome.OptionID != "yes" {
		os.Exit(2)
	}
}

func (a *acp) end(_, failure string, run int) {
	if failure != "" {
		emit(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32603,"message":%s}}`, a.promptID, failure)
		return
	}
	a.update(`{"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":%s,"currency":"USD"}}`, float64(run)/100)
	emit(`{"jsonrpc":"2.0","id":%s,"result":{"stopReason":"end_turn","usage":{"inputTokens":100,"outputTokens":10,"totalTokens":110}}}`, a.promptID)
}

func (a *acp) limit(_ time.Time, run int) { a.end("", limitMessage, run) }
