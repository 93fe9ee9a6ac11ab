package ladder

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakechat"
	"bdx/models"
	"bdx/server/api"
)

// host connects a `bdx host` that offers dir and has the script as its claude,
// and returns what kills it.
func (r *rig) host(dir string, env ...string) (kill func()) {
	connected := func(n int) {
		r.until("the server knew its hosts", func() bool {
			var list api.Terminals
			return r.Client.Do(r.Context(), "GET", "/api/terminals", nil, &list) == nil && len(list.Hosts) == n
		})
	}
	cmd := r.Command("host", "--name", "Desk", dir)
	cmd.Env = append(env, "HOME="+r.TempDir(), "PATH="+filepath.Dir(r.claude)+":/usr/bin:/bin", "BDX_URL="+r.URL, "BDX_TOKEN="+r.Token)
	require.NoError(r, cmd.Start())
	end := func() { _, _ = cmd.Process.Kill(), cmd.Wait() } // it may have ended already
	r.Cleanup(func() {
		if cmd.ProcessState == nil {
			r.killTerminals()
			end()
		}
	})
	connected(1)
	return func() { end(); connected(0) }
}

func TestTheClaudeToolsOnAHost(t *testing.T) {
	r := prepare(t).started()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	r.CLI(t, "pages", "link", page, "--path", dir, "--host", "desk")
	refused := func(tool models.ToolName, why string) {
		_, err := r.try(tool, run, "")
		assert.ErrorContains(t, err, why)
	}
	refused(models.ToolClaudePrefill, "run `bdx host` there")
	kill := r.host(dir)
	refused(models.ToolClaudeRun, "BDX_OS_EXEC=1 on the host desk")
	c := r.call(models.ToolClaudePrefill, run)
	kill()
	assert.Contains(t, r.ended(r.approve(c, c.Tool), models.Failed).Error, "is not connected")

	r.host(dir, "BDX_OS_EXEC=1")
	r.ended(r.approve(r.call(models.ToolClaudeRun, run), models.ToolClaudeRun), models.Succeeded)
	assert.Contains(t, r.bullets(page, models.CardBullet)[0].Props.Detail, "The cart is mended.")

	c = r.ended(r.approve(r.call(models.ToolClaudePrefill, run), models.ToolClaudePrefill), models.Succeeded)
	viewer, err := r.Attach(t.Context(), c.Result.TerminalID, 0, nil)
	require.NoError(t, err)
	_, err = viewer.Expect(t.Context(), "the cart'")
	require.NoError(t, err)
	assert.Equal(t, []string{dir}, r.starts())
	require.NoError(t, viewer.Type(t.Context(), "\r"))
	_, err = viewer.Expect(t.Context(), "The cart is mended.")
	require.NoError(t, err)
	assert.Equal(t, []string{dir, dir}, r.starts())
}

func TestACodingTaskCalledOverMCPAndApprovedInChat(t *testing.T) {
	r := prepare(t).withLedger()
	slack := fakechat.NewSlackApp(r.InboundURL)
	t.Cleanup(slack.Close)
	r.Env = append(r.Env, slack.Env()...)
	chat := func(e fakechat.Event, want string) {
		reply, err := fakechat.Converse(slack, e)
		require.NoError(t, err)
		require.Contains(t, reply, want)
	}
	chat(slack.Command("OWNER", regexp.MustCompile(`link \S+-\S+`).FindString(r.started().CLI(t, "link"))), "You now act as admin")
	session, err := r.MCP(t.Context(), "stdio", r.Token)
	require.NoError(t, err)
	defer session.Close()
	call := func(tool string, arguments any) models.Call {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		require.NoError(t, err)
		var answer api.CallEnvelope
		require.NoError(t, json.Unmarshal([]byte(result.Content[0].(*sdk.TextContent).Text), &answer), result.Content[0])
		return answer.Call
	}

	args := task("run")
	args.Title, args.Plugin = "Mend \u202ethe\u3164 cart", r.plugin()
	c := call(string(models.ToolCodingTask), args)
	first := r.asked(c, models.ToolTaskCreate)
	assert.Contains(t, first.Title, "Mend <U+202E>the<U+3164> cart")
	assert.Contains(t, first.Detail, "Mend <U+202E>the<U+3164> cart")
	for _, gated := range []models.ToolName{models.ToolTaskCreate, models.ToolClaudeRun, models.ToolPluginInstall} {
		id := r.asked(c, gated).ID
		chat(slack.Click("OWNER", "approve "+id), "admin has approved")
		chat(slack.Click("OWNER", "deny "+id), "already approved")
	}
	r.until("MCP saw the end", func() bool { return call("calls.show", map[string]string{"id": c.ID}).Status.Final() })
	r.once(c, models.ToolTaskCreate, models.ToolClaudeRun, models.ToolPluginInspect, models.ToolPluginInstall, models.ToolResultFile)
	assert.Contains(t, r.CLI(t, "plugins"), "clock")
}
