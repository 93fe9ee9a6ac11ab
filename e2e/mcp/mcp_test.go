package mcp_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

// Each tool that a lesser token may not call, with arguments that are in order.
var (
	memberTools = map[string]string{
		"dispatch.file": `{"notes":"n"}`, "dispatch.tackle": `{"issue_id":"shop-2"}`, "dispatch.comment": `{"issue_id":"shop-2","text":"t"}`,
		"dispatch.discuss": `{"issue_id":"shop-2","message":"m"}`, "dispatch.reply": `{"id":"shop-1","text":"t"}`,
		"dispatch.cancel": `{"id":"shop-1"}`, "dispatch.retry": `{"id":"shop-1"}`,
	}
	adminTools = map[string]string{
		"code.task.create": `{"page":"shop","title":"t"}`, "code.result.file": `{"page":"shop","title":"t"}`,
		"code.claude.prefill": `{"page":"shop","task":"t"}`, "code.claude.run": `{"page":"shop","task":"t"}`, "code.devin.run": `{"page":"shop","task":"t"}`,
		"plugins.inspect": `{"path":"/p"}`, "plugins.install": `{"path":"/p"}`, "coding-task": `{"page":"shop","title":"t","task":"t"}`,
		"calls.show": `{"id":"x"}`, "calls.cancel": `{"id":"x"}`,
	}
	readerTools = []string{
		"status", "projects.list", "issues.list", "issues.ready", "issues.show", "issues.activity",
		"dispatch.list", "dispatch.show", "dispatch.turns", "pages.list",
	}
)

func start(t *testing.T) harness.Site {
	t.Parallel()
	dir, err := harness.WriteProject(t.TempDir(), 3)
	require.NoError(t, err)
	runner := fakerunner.Start(fakerunner.Options{})
	t.Cleanup(runner.Close)
	return harness.Start(t, dir, harness.WebhookEnv(runner, harness.Project)...)
}

func TestEachClientTransportAndScope(t *testing.T) {
	for name, connect := range map[string]connector{"Go": goClient, "TypeScript": typeScriptClient} {
		for _, transport := range harness.MCPTransports {
			t.Run(name+"/"+transport, func(t *testing.T) {
				site := start(t)
				as := func(scope models.Scope) client {
					c := connect(t, site, transport, site.MintToken(t, string(scope)+"-token", scope))
					listed := c.tools()
					require.Len(t, listed, len(readerTools)+len(memberTools)+len(adminTools))
					require.Subset(t, listed, models.PluginCapabilities)
					return c
				}
				member, reader, admin := as(models.ScopeDispatch), as(models.ScopeRead), as(models.ScopeAdmin)
				dispatches(t, site, member)
				reads(t, reader)
				climbs(t, site, admin)
				for tool, arguments := range memberTools {
					reader.refused(tool, arguments, "forbidden: this caller may only read")
				}
				for tool, arguments := range adminTools {
					reader.refused(tool, arguments, "forbidden: only an admin")
					member.refused(tool, arguments, "forbidden: only an admin")
				}
			})
		}
	}
}

func dispatches(t *testing.T, site harness.Site, c client) {
	act := func(tool, arguments string, values ...any) models.Record {
		return get[api.RequestEnvelope](c, tool, arguments, values...).Request
	}
	stop := func(m models.Record) {
		site.Await(t, m, models.Running)
		act("dispatch.cancel", `{"id":%q}`, m.ID)
		site.Await(t, m, models.Cancelled)
	}
	const tackle = `{"issue_id":"SHOP-1","idempotency_key":"only-once"}`
	m := act("dispatch.tackle", tackle)
	require.Equal(t, m.ID, act("dispatch.tackle", tackle).ID)
	stop(m)
	require.Equal(t, m.ID, act("dispatch.reply", `{"id":"shop-1","text":"Carry on"}`).ID)
	stop(m)
	require.Contains(t, site.Said(t, m, models.FromOperator), "Carry on")
	require.Equal(t, m.ID, act("dispatch.retry", `{"id":%q}`, m.ID).RetryOf)
	require.Equal(t, models.OpFile, act("dispatch.file", `{"project":"Shop","notes":"It leaks","priority":0}`).Operation)
	require.Equal(t, models.OpComment, act("dispatch.comment", `{"issue_id":"shop-2","text":"Seen it too"}`).Operation)
	require.Equal(t, models.OpDiscuss, act("dispatch.discuss", `{"issue_id":"shop-3","message":"Why?"}`).Operation)

	c.refused("dispatch.tackle", `{"issue_id":"shop-1"}`, "conflict: ")
	c.refused("dispatch.tackle", `{}`, "bad_request: issue_id is required")
	c.refused("dispatch.file", `{"notes":"n","priority":"high"}`, "priority must be a whole number")
	c.refused("dispatch.file", `{"notes":"n","role":"admin"}`, `unknown field "role"`)
}

func reads(t *testing.T, c client) {
	require.False(t, get[api.Status](c, "status", `{}`).Dispatch.ViewerCanLaunch)
	require.Empty(t, get[api.Projects](c, "projects.list", `{}`).Projects[0].Dir, "which is for admins")
	require.Len(t, get[api.Issues](c, "issues.list", `{"limit":2}`).Issues, 2)
	require.Equal(t, 3, get[api.Ready](c, "issues.ready", `{}`).Total)
	require.Equal(t, "shop-2", get[api.IssueEnvelope](c, "issues.show", `{"issue_id":"shop-2"}`).Issue.ID)
	require.Len(t, get[api.Activity](c, "issues.activity", `{"issue_id":"shop-3"}`).Events, 1)
	require.Equal(t, 5, get[api.Missions](c, "dispatch.list", `{}`).Total)
	require.Contains(t, get[api.MissionEnvelope](c, "dispatch.show", `{"id":"shop-2"}`).Mission.Actor, "dispatch-token")
	require.Equal(t, "Seen it too", get[api.Turns](c, "dispatch.turns", `{"id":"shop-2"}`).Turns[0].Text)
	c.refused("issues.show", `{"issue_id":"shop-99"}`, "not_found: ")
}

func climbs(t *testing.T, site harness.Site, c client) {
	example, err := filepath.Abs("../../docs/examples/plugins/forecast")
	require.NoError(t, err)
	call := func(tool, arguments string, values ...any) models.Call {
		return get[api.CallEnvelope](c, tool, arguments, values...).Call
	}
	require.Equal(t, harness.Project, get[api.Pages](c, "pages.list", `{}`).Pages[0].Name)
	require.Contains(t, call("plugins.inspect", `{"path":%q}`, example).Result.Text, "Plugin: forecast 1.0.0")
	c.refused("code.claude.run", adminTools["code.claude.run"], "set BDX_OS_EXEC=1")
	c.refused("coding-task", `{"page":"shop","title":"t","task":"t","mode":"devin"}`, `"devin" is not configured`)

	const install = `{"path":%q,"idempotency_key":"only-once"}`
	asked := call("plugins.install", install, example)
	require.Equal(t, models.AttentionApproval, asked.Attention)
	require.Equal(t, asked.ID, call("plugins.install", install, example).ID)
	require.False(t, slices.ContainsFunc(c.tools(), approves.MatchString))
	site.CLI(t, "approve", asked.Approval.ID)
	harness.Eventually(t, func() error {
		if status := call("calls.show", `{"id":%q}`, asked.ID).Status; status != models.Succeeded {
			return fmt.Errorf("the install is %s", status)
		}
		return nil
	})
}

var approves = regexp.MustCompile(`approv|decide|deny`)

func TestStdioOutlastsTheServerAndARevokedTokenStopsAtOnce(t *testing.T) {
	site := start(t)
	token := site.MintToken(t, "brief", models.ScopeRead)
	site.Kill9()
	c := goClient(t, site, "stdio", token)
	require.Subset(t, c.tools(), readerTools)
	c.refused("status", `{}`, "no server answers")
	require.NoError(t, site.Start())
	require.True(t, get[api.Status](c, "status", `{}`).StateDB.OK)

	const list = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	require.Equal(t, http.StatusBadRequest, site.HTTP(t, http.MethodPost, "/api/mcp", "["+list+"]").Status)
	site.CLI(t, "tokens", "revoke", "brief")
	c.refused("status", `{}`, "check BDX_TOKEN")
	require.Equal(t, http.StatusUnauthorized, site.HTTP(t, http.MethodPost, "/api/mcp", list, "Authorization", "Bearer "+token).Status)
}
