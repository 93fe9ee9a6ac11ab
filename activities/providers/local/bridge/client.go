package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"

	"bdx/models"
)

// client answers the agent and prints its updates. It holds back chunks until
// their message is whole, as a secret can be redacted only in one piece.
type client struct {
	noWorkspace

	mu       sync.Mutex
	out      *json.Encoder
	live     bool // unset while a loaded session is replayed
	heldKind Kind
	held     strings.Builder
	cost     *float64
	denied   bool
}

func (c *client) SessionUpdate(_ context.Context, n acp.SessionNotification) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch u := n.Update; {
	case !c.live:
	case u.AgentMessageChunk != nil:
		c.hold(Message, u.AgentMessageChunk.Content)
	case u.AgentThoughtChunk != nil:
		c.hold(Thought, u.AgentThoughtChunk.Content)
	case u.ToolCall != nil:
		c.write(Line{Kind: ToolStart, ID: string(u.ToolCall.ToolCallId), Text: string(u.ToolCall.Kind)})
		c.toolIs(u.ToolCall.ToolCallId, u.ToolCall.Status)
	case u.ToolCallUpdate != nil:
		status, _ := u.ToolCallUpdate.Status.Value()
		c.toolIs(u.ToolCallUpdate.ToolCallId, status)
	case u.UsageUpdate != nil && u.UsageUpdate.Cost != nil && u.UsageUpdate.Cost.Currency == "USD":
		c.cost = &u.UsageUpdate.Cost.Amount
	}
	return nil
}

// RequestPermission allows whatever it can: the sandbox sets the bounds.
func (c *client) RequestPermission(_ context.Context, req acp.RequestPermissionRequest) (acp.RequestPermissionResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, kind := range []acp.PermissionOptionKind{acp.PermissionOptionKindAllowOnce, acp.PermissionOptionKindAllowAlways} {
		for _, option := range req.Options {
			if option.Kind == kind {
				return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(option.OptionId)}, nil
			}
		}
	}
	c.denied = true
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, nil
}

func (c *client) begin(session acp.SessionId) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.live = true
	c.write(Line{Kind: Session, ID: string(session)})
}

func (c *client) end(reply acp.PromptResponse, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	line := Line{Kind: End, TotalCostUSD: c.cost}
	if u := reply.Usage; u != nil {
		// Some agents leave cached tokens out of the input, but none out of the total.
		line.Tokens = models.Usage{InputTokens: new(max(u.InputTokens, u.TotalTokens-u.OutputTokens)), OutputTokens: &u.OutputTokens}
	}
	switch {
	case err != nil:
		line.Text = "The agent failed: " + err.Error()
	case reply.StopReason != acp.StopReasonEndTurn:
		line.Text = "The agent stopped early: " + cmp.Or(string(reply.StopReason), "no reason given") + "."
	case c.denied:
		line.Text = "The agent asked for a permission that could not be granted, so its work may be incomplete."
	}
	c.write(line)
	c.live = false
}

// flush prints what is held back.
func (c *client) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.write()
}

func (c *client) hold(kind Kind, chunk acp.ContentBlock) {
	if kind != c.heldKind {
		c.write()
	}
	if c.heldKind = kind; chunk.Text != nil {
		c.held.WriteString(chunk.Text.Text)
	}
}

func (c *client) toolIs(id acp.ToolCallId, status acp.ToolCallStatus) {
	if status == acp.ToolCallStatusCompleted || status == acp.ToolCallStatusFailed {
		c.write(Line{Kind: ToolEnd, ID: string(id)})
	}
}

// write prints the held message and then lines. If the keeper has gone, the
// broken pipe ends the process, so there is no error to handle.
func (c *client) write(lines ...Line) {
	if c.held.Len() > 0 {
		_ = c.out.Encode(Line{Kind: c.heldKind, Text: c.held.String()})
		c.held.Reset()
	}
	for _, line := range lines {
		_ = c.out.Encode(line)
	}
}
