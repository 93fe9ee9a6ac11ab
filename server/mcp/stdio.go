package mcp

import (
	"context"
	"encoding/json"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bdx/models"
)

// Post sends a message to a server's MCP endpoint, and decodes its answer.
type Post func(ctx context.Context, message, answer any) error

type callMessage struct {
	Version string `json:"jsonrpc"`
	ID      int    `json:"id"`
	Method  string `json:"method"`
	Params  struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments,omitempty"`
	} `json:"params"`
}

// ServeStdio speaks MCP on standard input and output until either ends. It
// lists the tools itself and posts each call, so it outlasts a server's restart.
func ServeStdio(ctx context.Context, post Post) error {
	return newServer(func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		message := callMessage{Version: "2.0", ID: 1, Method: "tools/call"}
		message.Params.Name, message.Params.Arguments = req.Params.Name, req.Params.Arguments
		var answer struct {
			Result *sdk.CallToolResult
			Error  struct{ Message string }
		}
		if err := post(ctx, message, &answer); err != nil {
			return refusal(err), nil
		}
		if answer.Result == nil {
			return refusal(models.Errorf(models.Unavailable, "the server did not take the call: %s", answer.Error.Message)), nil
		}
		return answer.Result, nil
	}).Run(ctx, &sdk.StdioTransport{})
}
