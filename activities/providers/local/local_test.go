package local

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/providers"
	"bdx/activities/providers/local/bridge"
	"bdx/activities/providers/providertest"
	"bdx/config"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestMain(m *testing.M) {
	if append(os.Args, "")[1] != bridge.Command {
		m.Run()
	} else if err := bridge.Run(context.Background(), os.Args[2:], os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// fakeHost has the fake agent in the place of every program.
func fakeHost(t *testing.T) *Host {
	agent, err := harness.FakeAgent()
	require.NoError(t, err)
	h, err := Open(&config.Config{
		DataDir: t.TempDir(), Scrubber: config.NewScrubber(), Agents: config.Agents{Sandbox: true},
		Claude: config.Claude{Bin: agent}, Codex: config.Codex{Bin: agent},
		ACP: config.ACP{Agent: "fake", Agents: map[string]config.ACPAgent{"fake": {Command: []string{agent, "acp"}}}},
	}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(h.Close)
	return h
}

func TestConformance(t *testing.T) {
	scripts := map[providertest.Script]string{
		providertest.Succeed: harness.Script("say Looking.", "sh true", "say Done."),
		providertest.Fail:    harness.Script("fail It broke."),
		providertest.Hang:    harness.Script("hang"),
	}
	for _, id := range IDs {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			providertest.Run(t, func(t *testing.T) providertest.Subject {
				h := fakeHost(t)
				return providertest.Subject{
					Open: func() providers.Provider {
						h.runs.Clear() // all that a restart would lose
						p, err := h.Provider(id)
						require.NoError(t, err)
						return p
					},
					Arrange: func(job *providers.Job, script providertest.Script) { job.Prompt = scripts[script] },
				}
			})
		})
	}
}

// conversation is one mission on a provider.
type conversation struct {
	provider
	last providers.Handle
}

func converse(h *Host, id string) *conversation {
	return &conversation{provider: provider{Host: h, agent: agents[id], id: id}}
}

func (c *conversation) start(t *testing.T, steps ...string) error {
	h, err := c.Launch(t.Context(), providers.Job{
		MissionID: "mission", Key: models.NewID("run"), Project: models.Project{ID: "app"}, Prompt: harness.Script(steps...), Previous: c.last,
	})
	if err == nil {
		c.last = h
	}
	return err
}

func (c *conversation) say(t *testing.T, steps ...string) providers.Report {
	require.NoError(t, c.start(t, steps...))
	r, err := c.attach(t.Context(), c.last)
	require.NoError(t, err)
	report, err := r.wait(t.Context())
	require.NoError(t, err)
	return report
}

func TestEachRunReportsItsOwnUsage(t *testing.T) {
	for id, want := range map[string]string{
		Claude: "$0.01, 100 tokens in, 10 tokens out", Codex: "100 tokens in, 10 tokens out", ACP: "$0.01, 100 tokens in, 10 tokens out",
	} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			c := converse(fakeHost(t), id)
			for run := 1; run <= 3; run++ {
				report := c.say(t, "sh echo run $RUN")
				assert.Equal(t, fmt.Sprint("run ", run), report.Summary, report.Error)
				assert.Equal(t, want, report.Usage.String())
			}
		})
	}
}

func TestASignedOutAgentSaysHowToSignIn(t *testing.T) {
	c := converse(fakeHost(t), Claude)
	assert.Contains(t, c.say(t, "fail Not logged in · Please run /login").Error, "bdx login claude")
	assert.Equal(t, "Line 401 is wrong.", c.say(t, "fail Line 401 is wrong.").Error)
}

func TestUsageLimitsPark(t *testing.T) {
	for _, id := range IDs {
		report := converse(fakeHost(t), id).say(t, "limit 7200")
		assert.Equal(t, models.Queued, report.Status, id)
		if id != ACP { // the protocol has no word for the time
			assert.WithinDuration(t, time.Now().Add(2*time.Hour), report.ResumeAt, 5*time.Minute, id)
		}
	}
}

func TestAPromptThatWasNeverHeardIsRepeated(t *testing.T) {
	h := fakeHost(t)
	c, agent := converse(h, Claude), h.cfg.Claude.Bin
	h.cfg.Claude.Bin = "false"
	assert.Equal(t, models.Failed, c.say(t, "say First.").Status)
	h.cfg.Claude.Bin = agent
	assert.Equal(t, "First.", c.say(t, "sh true").Summary)
	assert.Equal(t, "Done.", c.say(t, "sh true").Summary)
}

func TestASessionOutlivesACrashInTheNextLaunch(t *testing.T) {
	h := fakeHost(t)
	c := converse(h, Claude)
	home := c.say(t, `sh echo "$HOME"`).Summary
	require.NoError(t, os.RemoveAll(filepath.Join(home, "..", ledgerDir)), "a launch begins like this")
	spare := h.private("clone_spare")
	require.NoError(t, spare.Create())

	require.NoError(t, h.Sweep(t.Context(), func(string) bool { return true }))
	report := c.say(t, "sh echo run $RUN")
	assert.Equal(t, "run 2", report.Summary, report.Error)
	assert.NoDirExists(t, spare.Home)
}

func TestProjectsChooseTheModelAndFlags(t *testing.T) {
	h := fakeHost(t)
	options := config.AgentOptions{Model: "big", Args: []string{"--think", "hard"}}
	h.cfg.ACP.Agents["other"] = config.ACPAgent{Command: []string{h.cfg.Claude.Bin, "acp"}, ModelFlag: "--model"}
	h.cfg.Projects = map[string]config.Project{"app": {Claude: options, Codex: options, ACP: config.ACPOptions{Agent: "other", Model: options.Model, Args: options.Args}}}
	for _, id := range IDs {
		assert.Contains(t, converse(h, id).say(t, `sh echo "$ARGS"`).Summary, "--model big --think hard", id)
	}
}

func TestLogin(t *testing.T) {
	h := fakeHost(t)
	signIn := filepath.Join(t.TempDir(), "sign-in")
	script := `#!/bin/sh` + "\n" + `[ "$1" = setup-token ] || echo '{"tokens":{"account_id":"mine"}}' > "$CODEX_HOME/auth.json"`
	require.NoError(t, os.WriteFile(signIn, []byte(script), 0o700))
	h.cfg.Dispatch.Provider = []string{Claude, Codex}
	for _, f := range Check(t.Context(), h.cfg) {
		assert.Contains(t, f.Fix, "bdx login "+f.Name)
	}

	cfg := *h.cfg
	cfg.Claude.Bin = signIn + "-absent"
	require.ErrorContains(t, Login(t.Context(), &cfg, Claude, nil, nil), "npm install")
	cfg.Claude.Bin, cfg.Codex.Bin = signIn, signIn
	for _, id := range cfg.Dispatch.Provider {
		require.NoError(t, Login(t.Context(), &cfg, id, nil, func(string) (string, error) { return " subscription-token\r\n", nil }))
	}
	assert.Equal(t, []Finding{
		{Name: Claude, Detail: "fakeagent 1.0, signed in by bdx login", OK: true},
		{Name: Codex, Detail: "fakeagent 1.0, signed in by bdx login", OK: true},
	}, Check(t.Context(), h.cfg))
	assert.Equal(t, "18 [redacted]", converse(h, Claude).say(t, `sh echo ${#CLAUDE_CODE_OAUTH_TOKEN} $CLAUDE_CODE_OAUTH_TOKEN`).Summary)

	c := converse(h, Codex)
	assert.Equal(t, models.Succeeded, c.say(t, `sh echo '{"tokens":{"account_id":"mine","refresh_token":"new"}}' > ~/.codex/auth.json`).Status)
	assert.Contains(t, c.say(t, `sh cat ~/.codex/auth.json; echo '{"tokens":{"account_id":"theirs"}}' > ~/.codex/auth.json`).Summary, "new")
	assert.ErrorContains(t, c.start(t), "another account")
}
