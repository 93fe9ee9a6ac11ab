// Package bridge is the client side of the Agent Client Protocol. It runs as a
// process of its own beside the agent, so that their talk outlives the server,
// and prints that talk as lines of JSON.
package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"bdx/models"
)

// Command is the hidden bdx command that calls Run.
const Command = "acp-bridge"

// Request is the bridge's input: one prompt for one agent.
type Request struct {
	Prompt string `json:"prompt"`
	// Session is the conversation to continue, if any.
	Session string `json:"session,omitempty"`
	// Model is chosen through the session's options, unless it is empty.
	Model string `json:"model,omitempty"`
}

// Kind says what a Line holds.
type Kind string

// The kinds of line.
const (
	Session   Kind = "session"    // ID
	Message   Kind = "message"    // Text
	Thought   Kind = "thought"    // Text
	ToolStart Kind = "tool_start" // ID, and the tool's kind as Text
	ToolEnd   Kind = "tool_end"   // ID
	End       Kind = "end"        // the usage, and any failure as Text
)

// Line is one line of the bridge's output.
type Line struct {
	Kind         Kind         `json:"kind"`
	ID           string       `json:"id,omitempty"`
	Text         string       `json:"text,omitempty"`
	Tokens       models.Usage `json:"tokens,omitzero"`
	TotalCostUSD *float64     `json:"total_cost_usd,omitempty"`
}

// Run starts the agent that argv names, and takes it through the Request on in.
// If the agent dies first, there is an error and no End line.
func Run(ctx context.Context, argv []string, in io.Reader, out io.Writer) error {
	var req Request
	if err := json.NewDecoder(in).Decode(&req); err != nil {
		return fmt.Errorf("read the request: %w", err)
	}
	agent := exec.Command(argv[0], argv[1:]...) // the keeper stops it, with its grace
	agent.Stderr = os.Stderr
	toAgent, inErr := agent.StdinPipe()
	fromAgent, outErr := agent.StdoutPipe()
	if err := errors.Join(inErr, outErr, agent.Start()); err != nil {
		return err
	}

	c := &client{out: json.NewEncoder(out)}
	conn := acp.NewClientSideConnection(c, toAgent, io.MultiReader(fromAgent, lateEOF{}))
	conn.SetLogger(slog.New(slog.DiscardHandler))
	reply, err := c.converse(ctx, conn, req)
	select {
	case <-conn.Done():
		if err != nil {
			c.flush()
			return errors.Join(errors.New("the agent hung up"), toAgent.Close(), agent.Wait())
		}
	default:
	}
	c.end(reply, err)

	// The agent is given the time to save its session. If it lingers, bdx ends it.
	_ = toAgent.Close()
	_ = agent.Wait()
	return nil
}

// lateEOF puts off the end of the agent's output. The connection drops a reply
// that it has read but not yet handled, as when an agent exits straight after it.
type lateEOF struct{}

func (lateEOF) Read([]byte) (int, error) {
	time.Sleep(2 * time.Second)
	return 0, io.EOF
}

func (c *client) converse(ctx context.Context, conn *acp.ClientSideConnection, req Request) (reply acp.PromptResponse, err error) {
	session, options, err := openSession(ctx, conn, acp.SessionId(req.Session))
	if err != nil {
		return reply, err
	}
	if req.Model != "" {
		choice := &acp.SetSessionConfigOptionValueId{SessionId: session, ConfigId: modelOption(options), Value: acp.SessionConfigValueId(req.Model)}
		if _, err := conn.SetSessionConfigOption(ctx, acp.SetSessionConfigOptionRequest{ValueId: choice}); err != nil {
			return reply, fmt.Errorf("choose the model %s: %w", req.Model, err)
		}
	}
	c.begin(session)
	return conn.Prompt(ctx, acp.PromptRequest{SessionId: session, Prompt: []acp.ContentBlock{acp.TextBlock(asData(req.Prompt))}})
}

func openSession(ctx context.Context, conn *acp.ClientSideConnection, session acp.SessionId) (acp.SessionId, []acp.SessionConfigOption, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return "", nil, err
	}
	hello, err := conn.Initialize(ctx, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	switch can := hello.AgentCapabilities; {
	case err != nil:
		return "", nil, err
	case hello.ProtocolVersion != acp.ProtocolVersionNumber:
		return "", nil, fmt.Errorf("it speaks version %d of the protocol, and bdx version %d", hello.ProtocolVersion, acp.ProtocolVersionNumber)
	case session == "":
		opened, err := conn.NewSession(ctx, acp.NewSessionRequest{Cwd: cwd, McpServers: []acp.McpServer{}})
		return opened.SessionId, opened.ConfigOptions, err
	case can.SessionCapabilities.Resume != nil:
		resumed, err := conn.ResumeSession(ctx, acp.ResumeSessionRequest{Cwd: cwd, SessionId: session})
		return session, resumed.ConfigOptions, err
	case can.LoadSession:
		loaded, err := conn.LoadSession(ctx, acp.LoadSessionRequest{Cwd: cwd, SessionId: session, McpServers: []acp.McpServer{}})
		return session, loaded.ConfigOptions, err
	}
	return "", nil, errors.New("this agent cannot resume a session, so it takes no follow-up; retry the mission instead")
}

// modelOption finds the option that picks the model. Its id is the agent's to
// choose, and its category is optional.
func modelOption(options []acp.SessionConfigOption) acp.SessionConfigId {
	for _, option := range options {
		if s := option.Select; s != nil && s.Category != nil && *s.Category == acp.SessionConfigOptionCategoryModel {
			return s.Id
		}
	}
	return "model"
}

// asData keeps an agent from taking the prompt for one of its own commands.
func asData(prompt string) string {
	if strings.IndexAny(strings.TrimSpace(prompt), "/$!") == 0 {
		return "The message is:\n" + prompt
	}
	return prompt
}
