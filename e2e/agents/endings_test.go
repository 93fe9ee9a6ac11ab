package agents

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
)

// work leaves a change that is not committed.
const work = "sh echo change >> file-1.txt"

func TestEveryEndingIsReportedAndKeepsTheWork(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	const longLine = `raw printf '{"type":"user","pad":"'; head -c 70000000 /dev/zero | tr '\0' x; echo '"}'`
	cases := []struct {
		name, issue string
		status      models.Status
		says        string
	}{
		{"success", r.issue(work, "say Готово 完了"), models.Succeeded, "Готово 完了"},
		{"failure", r.issue(work, "fail It broke."), models.Failed, "It broke."},
		{"no exit after the final event", r.issue(work, "say Finished.", "linger"), models.Succeeded, "Finished."},
		{"no final event", r.issue(work, "exit 0"), models.Failed, "no final event"},
		{"a crash", r.issue(work, "raw echo out of cheese >&2", "exit 3"), models.Failed, "out of cheese"},
		{"a 70 MB line", r.issue(work, longLine, "say After."), models.Succeeded, "After."},
		{"NUL and broken UTF-8", r.issue(work, `raw printf '\0\377{\n'`, `sh printf 'a\0b\377c'`), models.Succeeded, "ab\ufffdc"},
	}
	r.start(t, "BDX_AGENTS_MAX=8", "BDX_AGENTS_MAX_PER_PROJECT=8")
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			m := r.Await(t, r.tackle(t, c.issue), c.status)
			assert.Contains(t, m.ResultSummary+m.ErrorMessage, c.says)
			assert.Equal(t, "bdx/"+c.issue, m.Branch)
			assert.Equal(t, "File 1\nchange", r.git(t, "show", m.Branch+":file-1.txt"))
		})
	}
}

func TestStopping(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	stubborn := r.issue(work,
		`sh (trap '' TERM; exec sleep 600) >/dev/null 2>&1 & echo $! > "$SHARED/deaf"`,
		`sh perl -MPOSIX -e 'setsid; open F, ">$ENV{SHARED}/detached"; print F $$; close F; sleep 600' >/dev/null 2>&1 &`, "hang")
	orphan := r.issue(work, `sh echo $PPID > "$SHARED/orphan"`, "hang")
	silent := r.issue(`await `+r.path("speak"), "say Here I am.")
	asking := r.issue("say QUESTION: Tabs or spaces?")
	unsaved := r.issue(work, `sh pwd > "$SHARED/clone"; echo [broken > .git/config`)
	r.start(t, "BDX_AGENTS_STALL_AFTER=300ms")

	t.Run("cancel ends the whole tree", func(t *testing.T) {
		t.Parallel()
		m := r.tackle(t, stubborn)
		deaf, detached := r.pid(t, "deaf"), r.pid(t, "detached")
		require.True(t, alive(deaf) && alive(detached))
		m = r.cancel(t, m)
		assert.False(t, alive(deaf) || alive(detached))
		assert.Contains(t, r.git(t, "show", m.Branch+":file-1.txt"), "change")
	})

	t.Run("a killed keeper", func(t *testing.T) {
		t.Parallel()
		m := r.tackle(t, orphan)
		agent := r.pid(t, "orphan")
		keeper, err := strconv.Atoi(ps(agent, "ppid"))
		require.NoError(t, err)
		require.Equal(t, strconv.Itoa(r.PID()), ps(keeper, "ppid"), "the keeper is this server's")
		require.NoError(t, syscall.Kill(keeper, syscall.SIGKILL))
		m = r.Await(t, m, models.Failed)
		assert.Contains(t, m.ErrorMessage, "lost")
		assert.False(t, alive(agent))
		assert.Contains(t, r.git(t, "show", m.Branch+":file-1.txt"), "change")
	})

	t.Run("silence", func(t *testing.T) {
		t.Parallel()
		m := r.awaitAttention(t, r.tackle(t, silent), models.AttentionStalled)
		r.touch(t, "speak")
		assert.Empty(t, r.Await(t, m, models.Succeeded).Attention)
	})

	t.Run("a question", func(t *testing.T) {
		t.Parallel()
		m := r.Await(t, r.tackle(t, asking), models.Succeeded)
		assert.Equal(t, models.AttentionQuestion, m.Attention)
		m = r.Await(t, r.followUp(t, m, harness.Script("sh echo run $RUN")), models.Succeeded)
		assert.Equal(t, "run 2", m.ResultSummary)
		assert.Empty(t, m.Attention)
		assert.Equal(t, "$0.02, 200 tokens in, 20 tokens out", m.Usage.String())
	})

	t.Run("work that cannot be collected is kept", func(t *testing.T) {
		t.Parallel()
		m := r.Await(t, r.tackle(t, unsaved), models.Failed)
		clone := r.read(t, "clone")
		assert.Contains(t, m.ErrorMessage, clone)
		text, err := os.ReadFile(filepath.Join(clone, "file-1.txt"))
		require.NoError(t, err)
		assert.Contains(t, string(text), "change")
	})
}

func TestTheTimeLimitHoldsWithoutTheServer(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	issue := r.issue(`sh echo $PPID > "$SHARED/agent"`, "hang")
	r.start(t, "BDX_DISPATCH_RUN_LIMIT=5s")
	m := r.tackle(t, issue)
	agent := r.pid(t, "agent")
	r.Kill9()
	require.Eventually(t, func() bool { return !alive(agent) }, harness.Patience, harness.Patience/1000)
	require.NoError(t, r.Start())
	assert.Contains(t, r.Await(t, m, models.Failed).ErrorMessage, "time limit")
}
