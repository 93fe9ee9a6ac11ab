// Package mcp_test calls the built binary's tools with the official SDKs' clients.
package mcp_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/e2e/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

// client is a connected MCP client, whose methods fail the test.
type client struct {
	t    *testing.T
	list func() (*sdk.ListToolsResult, error)
	call func(*sdk.CallToolParams) (*sdk.CallToolResult, error)
}

type connector func(t *testing.T, site harness.Site, transport, token string) client

func goClient(t *testing.T, site harness.Site, transport, token string) client {
	session, err := site.MCP(t.Context(), transport, token)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return client{
		t:    t,
		list: func() (*sdk.ListToolsResult, error) { return session.ListTools(t.Context(), nil) },
		call: func(p *sdk.CallToolParams) (*sdk.CallToolResult, error) { return session.CallTool(t.Context(), p) },
	}
}

func typeScriptClient(t *testing.T, site harness.Site, transport, token string) client {
	folder := os.Getenv("BDX_TEST_MCP_SDK")
	if folder == "" {
		require.NotEqual(t, "true", os.Getenv("CI"), "CI must set BDX_TEST_MCP_SDK")
		t.Skip("needs BDX_TEST_MCP_SDK: a folder in which npm has installed @modelcontextprotocol/sdk")
	}
	bdx := site.MCPCommand(token)
	node := exec.Command(testenv.Program(t, "node"), "testdata/client.mjs", folder, transport, bdx.Path)
	node.Env, node.Stderr = bdx.Env, t.Output()
	in, err := node.StdinPipe()
	require.NoError(t, err)
	out, err := node.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, node.Start())
	t.Cleanup(func() {
		require.NoError(t, in.Close())
		require.NoError(t, node.Wait())
	})
	answers := json.NewDecoder(out)
	ask := func(question, answer any) error {
		if err := json.NewEncoder(in).Encode(question); err != nil {
			return err
		}
		return answers.Decode(answer)
	}
	return client{
		t: t,
		list: func() (*sdk.ListToolsResult, error) {
			list := &sdk.ListToolsResult{}
			return list, ask(struct{}{}, list)
		},
		call: func(p *sdk.CallToolParams) (*sdk.CallToolResult, error) {
			result := &sdk.CallToolResult{}
			return result, ask(p, result)
		},
	}
}

func (c client) tools() (names []string) {
	list, err := c.list()
	require.NoError(c.t, err)
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func (c client) try(tool, arguments string) (*sdk.CallToolResult, string) {
	c.t.Helper()
	result, err := c.call(&sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	require.NoError(c.t, err, tool)
	return result, result.Content[0].(*sdk.TextContent).Text
}

func (c client) refused(tool, arguments, why string) {
	c.t.Helper()
	result, text := c.try(tool, arguments)
	require.True(c.t, result.IsError, "%s answered %s", tool, text)
	require.Contains(c.t, text, why, tool)
}

// get returns the result of a call that must succeed. Its arguments are formatted.
func get[T any](c client, tool, arguments string, values ...any) (out T) {
	c.t.Helper()
	result, text := c.try(tool, fmt.Sprintf(arguments, values...))
	require.False(c.t, result.IsError, "%s: %s", tool, text)
	structured, err := json.Marshal(result.StructuredContent)
	require.NoError(c.t, err)
	require.JSONEq(c.t, text, string(structured))
	require.NoError(c.t, json.Unmarshal(structured, &out))
	return out
}
