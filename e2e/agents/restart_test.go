package agents

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
)

func TestAgentsOutliveTheServer(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"claude", "acp"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			const key = "a-model-key-that-must-not-leak"
			r := prepare(t)
			issue := r.issue(`sh echo one; echo launch >> "$SHARED/launches"`, "sh true", "await "+r.path("down"),
				`sh echo "two $ANTHROPIC_API_KEY"`, `sh echo yes > "$SHARED/spoke"`, "await "+r.path("up"), "sh echo three")
			agent, err := harness.FakeAgent()
			require.NoError(t, err)
			r.start(t, "BDX_DISPATCH_PROVIDER="+provider, "ANTHROPIC_API_KEY="+key, "BDX_ACP_AGENT=fake",
				`BDX_ACP_AGENTS={"fake":{"command":["`+agent+`","acp"],"env":["ANTHROPIC_API_KEY"]}}`)

			m := r.tackle(t, issue)
			harness.Eventually(t, func() error {
				if len(r.events(t, m, models.EventAssistant)) == 0 {
					return errors.New("no live event yet")
				}
				return nil
			})
			r.Kill9()
			r.touch(t, "down")
			r.read(t, "spoke")
			require.NoError(t, r.Start())
			r.touch(t, "up")
			r.Await(t, m, models.Succeeded)

			assert.Equal(t, []string{"one", "two [redacted]", "three"}, r.events(t, m, models.EventAssistant))
			assert.Len(t, r.events(t, m, models.EventToolCall), 10)
			assert.Equal(t, "launch", r.read(t, "launches"))
			require.NoError(t, filepath.WalkDir(r.DataDir, func(path string, entry fs.DirEntry, _ error) error {
				if entry != nil && entry.Type().IsRegular() {
					text, _ := os.ReadFile(path) // clones come and go meanwhile
					assert.False(t, strings.Contains(string(text), key), "the key is in %s", path)
				}
				return nil
			}))
		})
	}
}

func TestAUsageLimitParksAcrossARestart(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	limited, next := r.issue(work, "limit 10", "sh echo run $RUN"), r.issue("say Next.")
	r.start(t)
	m := r.awaitAttention(t, r.tackle(t, limited), models.AttentionUsageLimit)
	assert.Equal(t, models.Queued, m.Status)
	waiting := r.awaitAttention(t, r.tackle(t, next), models.AttentionUsageLimit)
	require.NoError(t, r.Restart())

	m = r.Await(t, m, models.Succeeded)
	assert.Equal(t, "run 2", m.ResultSummary)
	assert.Equal(t, "File 1\nchange\nchange", r.git(t, "show", m.Branch+":file-1.txt"))
	r.Await(t, waiting, models.Succeeded)
}

func TestCapacityHoldsAcrossARestart(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	first := r.issue(`sh echo yes > "$SHARED/began"`, "await "+r.path("go"), `sh echo first >> "$SHARED/order"`)
	second := r.issue(`sh echo second >> "$SHARED/order"`)
	r.start(t, "BDX_AGENTS_MAX=1")
	r.tackle(t, first)
	r.read(t, "began")
	m := r.awaitAttention(t, r.tackle(t, second), models.AttentionCapacity)
	require.NoError(t, r.Restart())
	r.awaitAttention(t, m, models.AttentionCapacity)
	r.touch(t, "go")
	r.Await(t, m, models.Succeeded)
	assert.Equal(t, "first\nsecond", r.read(t, "order"))
}

func TestNamingAFolderEnablesTheAgentsOnPath(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	agent, err := harness.FakeAgent()
	require.NoError(t, err)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(agent, filepath.Join(bin, "codex")))
	issue := r.issue("say Found.")
	r.start(t, "BDX_DISPATCH_PROVIDER=", "BDX_CLAUDE_BIN="+filepath.Join(bin, "absent"), "PATH="+bin+":/usr/bin:/bin")

	r.Args = nil
	require.NoError(t, r.Restart())
	assert.Equal(t, "codex", r.Await(t, r.tackle(t, issue), models.Succeeded).Provider)

	r.Env = append(r.Env, "BDX_DISPATCH_PROVIDER=none")
	require.NoError(t, r.Restart())
	_, err = r.Client.Dispatch(t.Context(), r.project, models.Request{Operation: models.OpTackle, IssueID: issue})
	assert.Error(t, err)
}
