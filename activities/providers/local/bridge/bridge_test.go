package bridge

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"testing"

	"github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/require"
)

// talk takes a request to an agent that gives each method a fixed result. It
// returns the parameters that each was called with, and the last line printed.
func talk(t *testing.T, req Request, results map[string]string) (calls map[string]string, last Line) {
	t.Helper()
	calls = map[string]string{}
	agentIn, toAgent := io.Pipe()
	fromAgent, agentOut := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer agentOut.Close()
		for lines := bufio.NewScanner(agentIn); lines.Scan(); {
			var call struct {
				ID, Params json.RawMessage
				Method     string
			}
			if json.Unmarshal(lines.Bytes(), &call) == nil {
				calls[call.Method] = string(call.Params)
				fmt.Fprintf(agentOut, `{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", call.ID, results[call.Method])
			}
		}
	}()
	var out bytes.Buffer
	c := &client{out: json.NewEncoder(&out)}
	c.end(c.converse(t.Context(), acp.NewClientSideConnection(c, toAgent, fromAgent), req))
	require.NoError(t, toAgent.Close())
	<-done
	for printed := json.NewDecoder(&out); printed.More(); {
		require.NoError(t, printed.Decode(&last))
	}
	return calls, last
}

func TestAnotherProtocolVersionIsRefused(t *testing.T) {
	calls, last := talk(t, Request{Prompt: "Go."}, map[string]string{"initialize": `{"protocolVersion":2}`, "session/new": `{}`, "session/prompt": `{}`})
	require.Contains(t, last.Text, "version 2")
	require.Len(t, calls, 1)
}

func TestTheModelOptionIsFoundByCategoryAndCachedTokensCount(t *testing.T) {
	const options = `"configOptions":[{"id":"mode","name":"Mode","category":"mode","type":"select","currentValue":"a","options":[]},` +
		`{"id":"llm","name":"Model","category":"model","type":"select","currentValue":"a","options":[]}]`
	for _, session := range []string{"", "s"} {
		calls, last := talk(t, Request{Prompt: "Go.", Model: "big", Session: session}, map[string]string{
			"initialize":                `{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}`,
			"session/new":               `{"sessionId":"s",` + options + `}`,
			"session/load":              `{` + options + `}`,
			"session/set_config_option": `{` + options + `}`,
			"session/prompt":            `{"stopReason":"end_turn","usage":{"inputTokens":10,"cachedReadTokens":90,"outputTokens":5,"totalTokens":105}}`,
		})
		require.Empty(t, last.Text)
		require.Contains(t, calls["session/set_config_option"], `"configId":"llm"`)
		require.Equal(t, "100 tokens in, 5 tokens out", last.Tokens.String())
	}
}
