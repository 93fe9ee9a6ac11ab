package operate

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/e2e/testenv"
	"bdx/models"
)

func TestARestoreOfPostgreSQLLaunchesNothingTwice(t *testing.T) {
	t.Parallel()
	postgres := func(program string, args ...string) {
		out, err := exec.Command(testenv.Program(t, program), args...).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	cluster, r := harness.NewCluster(t), withRunner(t)
	r.SecretsDir = cluster.SecretsDir
	r.start(t, cluster.Env...)
	m := r.unsent(t)
	r.CLI(t, "disarm") // so that the dump cannot catch a launch in flight
	r.AwaitRecord(t, m, func(m models.Record) bool { return m.WaitReason == "dispatch is disarmed" })
	archive, dump := filepath.Join(t.TempDir(), "bdx.tar.gz"), filepath.Join(t.TempDir(), "dump")
	assert.Contains(t, r.CLI(t, "backup", archive), "pg_dump")
	postgres("pg_dump", "--format=custom", "--file", dump, cluster.DatabaseURL)
	require.NoError(t, r.runner.Up())
	r.CLI(t, "arm")
	r.Await(t, m, models.Running)
	require.NoError(t, r.Stop())

	restored, err := cluster.Postgres.NewDatabase()
	require.NoError(t, err)
	postgres("pg_restore", "--dbname", restored, dump)
	r.Env = append(r.Env, "BDX_DATABASE_URL="+restored)
	r.CLI(t, "restore", archive)
	r.start(t).CLI(t, "arm")
	r.AwaitRecord(t, m, func(m models.Record) bool { return m.Attention == models.AttentionApproval })
	assert.Len(t, r.launches(m), 1)
}
