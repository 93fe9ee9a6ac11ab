package backup_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/backup"
)

func installation(t *testing.T) backup.Installation {
	dir := filepath.Join(t.TempDir(), "my data [é]?")
	require.NoError(t, os.Mkdir(dir, 0o700))
	return backup.Installation{DataDir: dir, SecretsDir: dir, Database: filepath.Join(dir, "bdx.db")}
}

func open(t *testing.T, in backup.Installation) *store.Store {
	s, err := store.Open(in.Database)
	require.NoError(t, err)
	return s
}

func put(t *testing.T, in backup.Installation, name, text string) {
	file := filepath.Join(in.DataDir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
}

func text(t *testing.T, in backup.Installation, name string) string {
	content, err := os.ReadFile(filepath.Join(in.DataDir, name))
	require.NoError(t, err)
	return string(content)
}

func archive(t *testing.T, in backup.Installation) string {
	file := filepath.Join(t.TempDir(), "bdx.tar.gz")
	require.NoError(t, in.Write(t.Context(), file))
	return file
}

func TestWhatCannotBeRebuiltComesBack(t *testing.T) {
	from, to := installation(t), installation(t)
	require.NoError(t, open(t, from).Close())
	kept := []string{"config.yaml", "admin.token", "secrets.json", "alerts.jsonl", "logins/codex/auth.json"}
	leftOut := []string{"temporal.token", "temporal/temporal.db", "agents/runs/dq_1/stdout.0", "checkouts/clones/c/file"}
	for _, name := range append(leftOut, kept...) {
		put(t, from, name, name)
	}
	const cache = "checkouts/cache/shop-1.git"
	git := func(in backup.Installation, script string) {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_DIR=" + filepath.Join(in.DataDir, cache)}
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	git(from, `mkdir -p "$GIT_DIR"; git init --bare; git config user.name a; git config user.email a@example.com
		save() { git update-ref refs/heads/bdx/$1 $(git commit-tree -m $1 $(git mktree </dev/null)); }
		save packed; git gc; save loose; touch "$GIT_DIR/refs/heads/bdx/loose.lock"`)
	file := archive(t, from)
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	assert.ErrorContains(t, from.Write(t.Context(), file), "exists already")

	setAside, err := to.Restore(t.Context(), file)
	require.NoError(t, err)
	assert.Empty(t, setAside)
	for _, name := range kept {
		assert.Equal(t, name, text(t, to, name))
	}
	for _, name := range leftOut {
		assert.NoFileExists(t, filepath.Join(to.DataDir, name))
	}
	git(to, "git fsck; git update-ref refs/heads/bdx/loose bdx/packed bdx/loose")
}

func TestABackupUnderWritesIsOfOneInstant(t *testing.T) {
	from, to := installation(t), installation(t)
	s := open(t, from)
	pair := func(tx *store.Tx) error {
		if err := tx.Audit(models.AuditEntry{Action: "pair"}); err != nil {
			return err
		}
		return tx.CreateMission(models.NewMission(models.Owner, "shop", "webhook", models.Request{IdempotencyKey: models.NewID("key")}))
	}
	require.NoError(t, s.Write(t.Context(), pair))
	writing := make(chan struct{})
	go func() {
		defer close(writing)
		for s.Write(t.Context(), pair) == nil { //nolint:revive // it ends when the store closes
		}
	}()
	file := archive(t, from)
	require.NoError(t, s.Close())
	<-writing

	_, err := to.Restore(t.Context(), file)
	require.NoError(t, err)
	s = open(t, to)
	defer s.Close()
	missions, err := s.Read(t.Context()).CountMissions(store.MissionFilter{})
	require.NoError(t, err)
	_, entries, err := s.Read(t.Context()).AuditLog(models.Window{Limit: 1})
	require.NoError(t, err)
	assert.Positive(t, missions)
	assert.Equal(t, missions+1, entries, "one for each mission, and the restore's")
}

func TestARestoreDiscardsNothing(t *testing.T) {
	in := installation(t)
	require.NoError(t, open(t, in).Close())
	put(t, in, "admin.token", "old")
	file := archive(t, in)
	put(t, in, "admin.token", "rotated")
	put(t, in, "bdx.db", "damaged")

	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	flipped := append([]byte(nil), whole...)
	flipped[len(flipped)-6] ^= 1
	for name, content := range map[string][]byte{"empty": nil, "cut short": whole[:len(whole)/2], "wrong checksum": flipped} {
		bad := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(bad, content, 0o600))
		_, err := in.Restore(t.Context(), bad)
		assert.ErrorContains(t, err, "not a whole bdx backup", name)
	}
	require.Equal(t, "damaged", text(t, in, "bdx.db"))

	setAside, err := in.Restore(t.Context(), file)
	require.NoError(t, err)
	assert.Equal(t, "damaged", text(t, in, filepath.Base(setAside)+"/bdx.db"))
	assert.Equal(t, "rotated", text(t, in, "admin.token"))
	require.NoError(t, open(t, in).Close())
}
