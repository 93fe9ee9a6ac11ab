package plugins_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"bdx/e2e/browser"
	"bdx/e2e/harness"
	"bdx/e2e/testenv"
	"bdx/models"
)

const standup = "Good morning, admin.\nshop: 3 ready, 0 with an agent"

func TestASandboxedCommandAnswersInChat(t *testing.T) {
	r := start(t, slack)
	require.Contains(t, r.say("standup"), "there is no command")
	dir := r.example("standup")
	r.install(dir)
	require.NoError(t, os.RemoveAll(dir))
	require.Contains(t, r.say("help"), "/bdx standup: Show what is ready")
	require.Equal(t, standup, r.say("standup"))

	r.CLI(t, "plugins", "disable", "standup")
	require.Contains(t, r.say("standup"), "there is no command")
	r.CLI(t, "plugins", "enable", "standup")
	require.Equal(t, standup, r.say("standup --project shop"))

	dir = r.example("standup")
	r.write(dir, "plugin.yaml", "{name: standup, version: 2, capabilities: [projects.list], artifacts: [{kind: command, name: standup, file: standup.wasm}]}")
	r.install(dir)
	require.Contains(t, r.say("standup"), `the plugin was not granted "issues.list"`)

	copies := filepath.Join(r.DataDir, "plugins", "standup")
	require.DirExists(t, copies)
	r.CLI(t, "plugins", "remove", "standup")
	require.Contains(t, r.say("standup"), "there is no command")
	harness.Eventually(t, func() error {
		if _, err := os.Stat(copies); err == nil {
			return errors.New("the compiled module is still there")
		}
		return nil
	})
}

func TestDiscordLearnsOfACommandWithoutARestart(t *testing.T) {
	r := start(t, discord)
	r.install(r.example("standup"))
	require.Contains(t, r.say("standup"), "3 ready, 0 with an agent")
}

func TestAPanelHasNoSessionAndNoAPI(t *testing.T) {
	r := start(t, slack)
	tab := browser.Open(t, r.URL)
	r.install(r.example("forecast"))
	cookie := r.Join(t, "ada", models.RoleAdmin).Cookie
	require.NoError(t, tab.Page.SetCookies([]*proto.NetworkCookieParam{{Name: cookie.Name, Value: cookie.Value, URL: r.URL}}))
	tab.Go("/")
	tab.Click("#nav a", "Backlog forecast")
	require.Equal(t, "allow-scripts", *tab.See("#panel", "").MustAttribute("sandbox"))
	tab.Until(`() => { try { return !frames[0].document } catch { return true } }`) // loaded, in another origin
	tab.Inspect("panel")

	// It is just as confined when it is opened outside its frame.
	tab.Expect("Content Security Policy")
	require.NoError(t, tab.Page.Navigate(r.URL+"/panels/forecast/frame"))
	tab.See("#answer", "Done in 120 minutes.")
	tab.Fill("#agents", "10")
	tab.See("#answer", "Done in 45 minutes.")
	require.Equal(t, "null SecurityError TypeError", tab.Eval(`async () => {
		const outcome = async (attempt) => { try { await attempt(); return "allowed" } catch (e) { return e.name } };
		return [origin, await outcome(() => document.cookie), await outcome(() => fetch("/api/account", {mode: "no-cors"}))].join(" ");
	}`))

	tab.Go("/console/plugins")
	tab.See("#plugin-forecast", "Enabled")
	tab.Inspect("plugins")
	tab.Click("button", "Disable forecast")
	tab.Gone("#nav a", "Backlog forecast")
	require.Equal(t, http.StatusNotFound, r.HTTP(t, http.MethodGet, "/panels/forecast/frame", "").Status)
	tab.Click("button", "Enable forecast")
	tab.See("#nav a", "Backlog forecast")
	tab.Click("button", "Remove forecast")
	tab.See(".empty", "No plugins yet")
}

func TestAFramedPanelRunsButCannotReachItsPage(t *testing.T) {
	r := start(t, slack)
	tab := browser.Open(t, r.URL)
	dir := r.example("forecast")
	r.write(dir, "forecast.html", `<script>addEventListener("message", () => {
		let page; try { page = parent.document.title } catch (e) { page = e.name }
		parent.postMessage(page, "*");
	})</script>`)
	r.install(dir)
	cookie := r.Join(t, "mo", models.RoleMember).Cookie
	require.NoError(t, tab.Page.SetCookies([]*proto.NetworkCookieParam{{Name: cookie.Name, Value: cookie.Value, URL: r.URL}}))
	tab.Go("/panels/forecast")
	tab.Until(`() => { onmessage = (e) => window.heard = e.origin + " " + e.data; frames[0].postMessage("", "*"); return "heard" in window }`)
	require.Equal(t, "null SecurityError", tab.Eval(`() => heard`))
}

func TestAProjectPicksAPluginsProvider(t *testing.T) {
	node := testenv.Program(t, "node")
	r := start(t, slack)
	r.write(r.project, "file-1.txt", "TODO: water the plants\n")
	_, err := harness.Git(r.project, "commit", "-am", "Note a chore")
	require.NoError(t, err)
	dir := r.example("todos")
	if filepath.Dir(node) != "/usr/bin" { // which is all that the server's PATH has
		r.write(dir, "plugin.yaml", "{name: todos, version: 1, artifacts: [{kind: provider, name: todos, run: ['"+node+"', ./agent.mjs]}]}")
	}
	require.Contains(t, r.refuses("provider", "plugin:todos"), "is not configured")
	r.install(dir)
	require.NoError(t, os.RemoveAll(dir))
	r.CLI(t, "provider", "plugin:todos")

	m := r.Await(t, r.Dispatch(t, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(1)}), models.Succeeded)
	r.CLI(t, "reply", m.ID, "And now?")
	r.Await(t, m, models.Succeeded)
	const found = "file-1.txt:1:TODO: water the plants"
	require.Equal(t, []string{found, found}, r.Said(t, m, models.FromAgent))
}

func TestADisabledPluginsAgentCanStillBeStopped(t *testing.T) {
	agent, err := harness.FakeAgent()
	require.NoError(t, err)
	program, err := os.ReadFile(agent)
	require.NoError(t, err)
	r, dir := start(t, slack), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "agent"), program, 0o700))
	r.write(dir, "plugin.yaml", "{name: slow, version: 1, artifacts: [{kind: provider, name: slow, run: [./agent, acp]}]}")
	r.install(dir)
	r.CLI(t, "provider", "plugin:slow")
	m := r.Dispatch(t, harness.Project, models.Request{Operation: models.OpFile, Notes: harness.Script("hang")})
	r.Await(t, m, models.Running)

	require.Contains(t, r.refuses("plugins", "remove", "slow"), m.ID)
	r.CLI(t, "plugins", "disable", "slow")
	require.Contains(t, r.refuses("tackle", harness.Issue(1)), `"plugin:slow" is not configured`)
	r.Kill9()
	require.NoError(t, r.Start())
	r.CLI(t, "cancel", m.ID)
	r.Await(t, m, models.Cancelled)
	r.CLI(t, "plugins", "remove", "slow")
}

// TestRecordHistories adds to the histories that package workflows replays.
func TestRecordHistories(t *testing.T) {
	prefix := harness.RecordingPrefix(t)
	r := start(t, slack)
	r.install(r.example("standup"))
	require.Equal(t, standup, r.say("standup"))
	temporal, err := harness.DialTemporal(r.TemporalAddress, r.TemporalToken)
	require.NoError(t, err)
	defer temporal.Close()
	harness.Eventually(t, func() error {
		list, err := temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: "WorkflowType = '" + models.PluginCommandWorkflow + "'"})
		if len(list.GetExecutions()) == 0 {
			return errors.Join(err, errors.New("none has run"))
		}
		history := harness.History(t, temporal, list.GetExecutions()[0].GetExecution().GetWorkflowId())
		harness.RecordHistory(t, "../../workflows/testdata", prefix+"_"+models.PluginCommandWorkflow, history)
		return nil
	})
}
