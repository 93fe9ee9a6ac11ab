package operate

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
)

func TestARestoreOfPostgreSQLLaunchesNothingTwice(t *testing.T) {
	t.Parallel()
	cluster, r := harness.NewCluster(t), withRunner(t)
	r.SecretsDir = cluster.SecretsDir
	r.start(t, cluster.Env...)
	m := r.unsent(t)
	r.CLI(t, "disarm") // so that the backup cannot catch a launch in flight
	r.AwaitRecord(t, m, func(m models.Record) bool { return m.WaitReason == "dispatch is disarmed" })
	archive := filepath.Join(t.TempDir(), "bdx.tar.gz")
	r.CLI(t, "backup", archive)
	require.NoError(t, r.runner.Up())
	r.CLI(t, "arm")
	r.Await(t, m, models.Running)
	require.NoError(t, r.Stop())

	restored, err := cluster.Postgres.NewDatabase()
	require.NoError(t, err)
	r.Env = append(r.Env, "BDX_DATABASE_URL="+restored)
	assert.Contains(t, r.CLI(t, "restore", archive), "bdx move")
	assert.Contains(t, r.refused(t, "restore"), "bdx move")
	r.Env = append(r.Env, "BDX_DATABASE_URL=")
	assert.Contains(t, r.refused(t, "restore"), "was restored from PostgreSQL")
	r.Env = append(r.Env, "BDX_DATABASE_URL="+restored)
	r.CLI(t, "move")
	r.start(t).CLI(t, "arm")
	r.AwaitRecord(t, m, func(m models.Record) bool { return m.Attention == models.AttentionApproval })
	assert.Len(t, r.launches(m), 1)
}
