package operate

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
)

func TestARestoreLaunchesNothingTwice(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"in place", "on another machine"} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			r := withRunner(t).start(t)
			token, ada := r.Token, r.Join(t, "ada", models.RoleAdmin)
			finished := r.end(t, r.tackle(t), models.Succeeded)
			running := r.Await(t, r.tackle(t), models.Running)
			launchedSince, neverLaunched := r.unsent(t), r.unsent(t)
			archive := filepath.Join(t.TempDir(), "bdx.tar.gz")
			r.CLI(t, "backup", archive)

			_, err := r.Client.Cancel(t.Context(), neverLaunched)
			require.NoError(t, err)
			r.Await(t, neverLaunched, models.Cancelled)
			require.NoError(t, r.runner.Up())
			r.Await(t, launchedSince, models.Running)
			assert.Contains(t, r.refused(t, "restore", archive), "another bdx server is using the data folder")
			if r.Kill9(); where != "in place" {
				r.prepare(t)
			}

			r.CLI(t, "restore", archive)
			r.start(t)
			assert.Equal(t, token, r.Token)
			assert.Equal(t, 401, r.HTTP(t, "GET", "/api/account", "", ada.Headers()...).Status, "the session may have been ended since")
			assert.Equal(t, finished, r.Await(t, finished, models.Succeeded))
			_, err = r.Client.Dispatch(t.Context(), finished.ProjectID, r.nextRequest())
			require.ErrorContains(t, err, "disarmed")
			r.end(t, running, models.Succeeded)

			r.CLI(t, "arm")
			r.end(t, r.tackle(t), models.Succeeded)
			for _, m := range []models.Record{launchedSince, neverLaunched} {
				// A backup that caught a launch in flight cannot tell how that went.
				m = r.AwaitRecord(t, m, func(m models.Record) bool { return m.Attention == models.AttentionApproval || m.Status.Final() })
				if m.Status.Final() {
					assert.Contains(t, m.ErrorMessage, "launch outcome unknown")
				} else if m.ID == neverLaunched.ID {
					require.Empty(t, r.launches(m))
					r.CLI(t, "approve", m.ID)
					r.end(t, m, models.Succeeded)
				} else {
					r.CLI(t, "deny", m.ID)
					r.Await(t, m, models.Cancelled)
				}
			}
			assert.Len(t, r.launches(launchedSince), 1)
		})
	}
}

func TestBackupWithNothingToCopy(t *testing.T) {
	t.Parallel()
	r, archive := withRunner(t), filepath.Join(t.TempDir(), "bdx.tar.gz")
	assert.Contains(t, r.refused(t, "backup", archive), "nothing to back up")
	require.NoError(t, os.Mkdir(r.DataDir, 0o700))
	assert.Contains(t, r.refused(t, "backup", archive), "bdx.db")
	assert.NoFileExists(t, archive)
	assert.Contains(t, r.refused(t, "restore"), "set BDX_DATABASE_URL")
}
