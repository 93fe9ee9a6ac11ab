package harness

import (
	"context"
	"os/exec"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// MCPTransports are the ways to reach bdx's MCP tools.
var MCPTransports = []string{"http", "stdio"}

// MCPCommand returns `bdx mcp`, pointed at the server with a token.
func (s *Server) MCPCommand(token string) *exec.Cmd {
	cmd := s.Command("mcp")
	cmd.Env = []string{"HOME=" + s.Home, "BDX_URL=" + s.URL, "BDX_TOKEN=" + token}
	return cmd
}

// MCP connects the Go SDK's client over one of MCPTransports.
func (s *Server) MCP(ctx context.Context, transport, token string) (*sdk.ClientSession, error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil)
	if transport == "stdio" {
		return client.Connect(ctx, &sdk.CommandTransport{Command: s.MCPCommand(token)}, nil)
	}
	bearer := oauth2.NewClient(ctx, oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}))
	return client.Connect(ctx, &sdk.StreamableClientTransport{Endpoint: s.URL + "/api/mcp", HTTPClient: bearer}, nil)
}
