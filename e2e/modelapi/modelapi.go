// Package modelapi is a scripted model on loopback, for real agent programs to
// talk to. It speaks the streaming APIs of Anthropic, OpenAI and Gemini.
package modelapi

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// Key is the only API key that the model accepts.
const Key = "dummy-model-key-0123456789"

// Every answer costs this many tokens.
const (
	InputTokens  = 1000
	OutputTokens = 100
)

// Model answers with what Script last gave it.
type Model struct {
	URL string

	mu              sync.Mutex
	command, answer string
	requests        []string
}

// Start serves a model until the test ends.
func Start(t testing.TB) *Model {
	m := &Model{}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", m.speak(anthropic))
	mux.Handle("POST /v1/responses", m.speak(openAI))
	mux.Handle("POST /v1beta/models/{call}", m.speak(gemini))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// Script has the model run a shell command, and then give an answer.
func (m *Model) Script(command, answer string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.command, m.answer = command, answer
}

// LastRequest returns the body of the latest request that offered tools.
func (m *Model) LastRequest() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests[len(m.requests)-1]
}

// reply is a shell command to run or, if there is none, an answer.
type reply struct {
	w                   io.Writer
	id, command, answer string
}

func (m *Model) speak(format func(reply)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if h := r.Header; h.Get("X-Api-Key") != Key && h.Get("X-Goog-Api-Key") != Key && h.Get("Authorization") != "Bearer "+Key {
			http.Error(w, "wrong key", http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(r.Body) // an agent that hung up reads no answer
		m.mu.Lock()
		defer m.mu.Unlock()
		next := reply{w: w, id: fmt.Sprint("id_", len(m.requests)), answer: "Untitled"}
		// Agents also ask for titles and the like, with no tools.
		if strings.Contains(string(body), `"tools":[{`) {
			m.requests = append(m.requests, string(body))
			next.command, next.answer, m.command = m.command, m.answer, ""
		}
		w.Header().Set("Content-Type", "text/event-stream")
		format(next)
	}
}

// send writes one server-sent event, with each value filled in as JSON.
func (r reply) send(name, fields string, values ...any) {
	for i, value := range values {
		values[i] = quote(value)
	}
	if name != "" {
		fmt.Fprintf(r.w, "event: %s\n", name)
		fields = `"type":"` + name + `",` + fields
	}
	fmt.Fprintf(r.w, "data: {"+strings.TrimSuffix(fields, ",")+"}\n\n", values...)
}

func quote(value any) string {
	text, _ := json.Marshal(value) // only strings and numbers come here
	return string(text)
}

func anthropic(r reply) {
	r.send("message_start", `"message":{"id":%s,"type":"message","role":"assistant","model":"claude-sonnet-4-5","content":[],"usage":{"input_tokens":%s,"output_tokens":0}}`, r.id, InputTokens)
	stop := "end_turn"
	if r.command != "" {
		stop = "tool_use"
		r.send("content_block_start", `"index":0,"content_block":{"type":"tool_use","id":%s,"name":"Bash","input":{}}`, r.id)
		r.send("content_block_delta", `"index":0,"delta":{"type":"input_json_delta","partial_json":%s}`, `{"command":`+quote(r.command)+`}`)
	} else {
		r.send("content_block_start", `"index":0,"content_block":{"type":"text","text":""}`)
		r.send("content_block_delta", `"index":0,"delta":{"type":"text_delta","text":%s}`, r.answer)
	}
	r.send("content_block_stop", `"index":0`)
	r.send("message_delta", `"delta":{"stop_reason":%s},"usage":{"output_tokens":%s}`, stop, OutputTokens)
	r.send("message_stop", "")
}

func openAI(r reply) {
	r.send("response.created", `"response":{"id":%s}`, r.id)
	if r.command != "" {
		script := `text(await tools.exec_command({cmd: ` + quote(r.command) + `, yield_time_ms: 30000}))`
		r.send("response.output_item.done", `"item":{"type":"custom_tool_call","call_id":%s,"name":"exec","input":%s}`, r.id, `// @exec: {"yield_time_ms": 60000}`+"\n"+script)
	} else {
		r.send("response.output_item.done", `"item":{"type":"message","id":%s,"role":"assistant","content":[{"type":"output_text","text":%s}]}`, r.id, r.answer)
	}
	r.send("response.completed", `"response":{"id":%s,"usage":{"input_tokens":%s,"output_tokens":%s,"total_tokens":%s}}`, r.id, InputTokens, OutputTokens, InputTokens+OutputTokens)
}

func gemini(r reply) {
	part, value := `{"text":%s}`, r.answer
	if r.command != "" {
		part, value = `{"functionCall":{"name":"run_shell_command","args":{"command":%s}}}`, r.command
	}
	r.send("", `"candidates":[{"content":{"role":"model","parts":[`+part+`]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":%s,"candidatesTokenCount":%s}`, value, InputTokens, OutputTokens)
}
