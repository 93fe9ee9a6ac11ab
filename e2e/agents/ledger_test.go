package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/bdtest"
	"bdx/e2e/harness"
	"bdx/e2e/modelapi"
	"bdx/e2e/testenv"
	"bdx/models"
)

// onLedger starts a rig on a real bd workspace.
func onLedger(t *testing.T, w *bdtest.Workspace, env ...string) *rig {
	r := prepare(t)
	r.dir, r.project, r.Args = w.Dir, "demo", []string{w.Dir}
	// Bin is a script, so the sandbox has to be told of the program behind it.
	bd, err := filepath.EvalSymlinks(testenv.Program(t, "bd"))
	require.NoError(t, err)
	r.Env = slices.Concat(r.Env, []string{"BDX_BD_BIN=" + w.Bin, "BDX_AGENTS_SANDBOX_READ=" + filepath.Dir(filepath.Dir(bd))}, env)
	require.NoError(t, r.Start())
	return r
}

func (r *rig) awaitWrapUp(t *testing.T, m models.Record) models.Record {
	return r.AwaitRecord(t, m, func(m models.Record) bool { return m.IssueStatus != "" })
}

func TestAFailedRunReleasesItsClaim(t *testing.T) {
	t.Parallel()
	w := bdtest.New(t)
	issue := w.Run(t, "create", "--silent", "--title=Claim", "--description="+harness.Script(`sh bd update "$(cat "$SHARED/issue")" --claim`, "fail Gave up."))
	r := onLedger(t, w, harness.FakeAgentEnv(t)...)
	require.NoError(t, os.WriteFile(r.path("issue"), []byte(issue), 0o600))

	m := r.Await(t, r.tackle(t, issue), models.Failed)
	require.Equal(t, "Gave up.", m.ErrorMessage)
	m = r.awaitWrapUp(t, m)
	assert.Equal(t, "open", m.IssueStatus)
	assert.Contains(t, m.IssueNote, "released")
}

// realAgent returns one of the programs that .ci/run installs. PATH is never
// searched, as an agent found there would be the developer's own.
func realAgent(t *testing.T, name string) string {
	folder := os.Getenv("BDX_TEST_AGENTS")
	if folder == "" {
		require.NotEqual(t, "true", os.Getenv("CI"), "CI must set BDX_TEST_AGENTS")
		t.Skip("needs BDX_TEST_AGENTS, a folder with the agent programs")
	}
	return filepath.Join(folder, name)
}

func TestRealAgents(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]func(bin, url string) []string{
		"claude": func(bin, url string) []string {
			return []string{"BDX_DISPATCH_PROVIDER=claude", "BDX_CLAUDE_BIN=" + bin, "ANTHROPIC_API_KEY=" + modelapi.Key, "ANTHROPIC_BASE_URL=" + url}
		},
		"codex": func(bin, url string) []string {
			return []string{"BDX_DISPATCH_PROVIDER=codex", "BDX_CODEX_BIN=" + bin, "OPENAI_API_KEY=" + modelapi.Key, "OPENAI_BASE_URL=" + url + "/v1"}
		},
		"gemini": func(bin, url string) []string {
			return []string{
				"BDX_DISPATCH_PROVIDER=acp", "GEMINI_API_KEY=" + modelapi.Key, "GOOGLE_GEMINI_BASE_URL=" + url,
				fmt.Sprintf(`BDX_ACP_AGENTS={"gemini":{"command":[%q,"--acp"]}}`, bin), `BDX_PROJECTS={"demo":{"acp":{"model":"gemini-2.5-flash"}}}`,
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bin, node := realAgent(t, name), testenv.Program(t, "node")
			model, w := modelapi.Start(t), bdtest.New(t)
			const title, unsent = "Добавить 挨拶 مرحبا", "this file must not reach the model"
			issue := w.Run(t, "create", "--silent", "--title="+title)
			path := t.TempDir()
			require.NoError(t, os.Symlink(node, filepath.Join(path, "node")))
			r := onLedger(t, w, append(settings(bin, model.URL), "PATH="+path+":/usr/bin:/bin")...)
			require.NoError(t, os.WriteFile(r.path("notes.txt"), []byte(unsent), 0o600))

			model.Script(fmt.Sprintf("bd update %s --claim && echo hello > greeting.txt && git add greeting.txt && git commit -m Greet && bd close %[1]s --reason=Done", issue), "Added the greeting.")
			m := r.Await(t, r.tackle(t, issue), models.Succeeded)
			assert.Equal(t, "Added the greeting.", m.ResultSummary)
			assert.Contains(t, model.LastRequest(), title)
			require.Equal(t, "closed", r.awaitWrapUp(t, m).IssueStatus, toolResult.FindAllString(model.LastRequest(), -1))
			assert.Equal(t, "Greet", r.git(t, "log", "--format=%s", "main.."+m.Branch))
			assert.NotEmpty(t, r.events(t, m, models.EventToolCall))

			followUp := "/clear --help @" + r.path("notes.txt")
			model.Script("echo again >> greeting.txt", "Greeted twice.")
			m = r.Await(t, r.followUp(t, m, followUp), models.Succeeded)
			assert.Equal(t, "Greeted twice.", m.ResultSummary)
			assert.Equal(t, "hello\nagain", r.git(t, "show", m.Branch+":greeting.txt"))
			assert.Equal(t, []string{"Added the greeting.", "Greeted twice."}, r.events(t, m, models.EventAssistant))
			quoted, _ := json.Marshal(followUp)
			assert.Contains(t, model.LastRequest(), string(quoted[1:len(quoted)-1]), "the follow-up arrives as text")
			assert.Contains(t, model.LastRequest(), "Added the greeting.", "the session goes on")
			assert.NotContains(t, model.LastRequest(), unsent)
			if name != "gemini" { // it reports no usage
				assert.Contains(t, m.Usage.String(), fmt.Sprintf("%d tokens in, %d tokens out", 4*modelapi.InputTokens, 4*modelapi.OutputTokens))
			}
		})
	}
}

// toolResult finds what a command printed, in a request to the model.
var toolResult = regexp.MustCompile(`(tool_result|call_output|functionResponse).{0,900}`)
