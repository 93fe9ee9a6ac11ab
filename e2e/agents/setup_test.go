package agents

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
)

// startWithSlowSetup has a mission's own setup command wait for the file "go".
// It returns the mission and the command's process.
func startWithSlowSetup(t *testing.T) (_ *rig, _ models.Record, pid int) {
	r := prepare(t)
	issue := r.issue(`sh echo ran >> "$SHARED/runs"`)
	// The first to run is the spare's, which fails, so the launch starts cold.
	const setup = `if mkdir "$SHARED/spare"; then echo failed > "$SHARED/first"; exit 1; fi; echo $$ >> "$SHARED/setup"; until [ -e "$SHARED/go" ]; do sleep 0.1; done`
	settings := r.Home + "/settings.yaml"
	require.NoError(t, os.WriteFile(settings, []byte("projects: {"+r.project+": {setup: '"+setup+"'}}"), 0o600))
	t.Cleanup(func() { r.touch(t, "go") })
	r.start(t, "BDX_CONFIG="+settings)
	r.read(t, "first")
	return r, r.tackle(t, issue), r.pid(t, "setup")
}

func TestCancelEndsASlowSetup(t *testing.T) {
	t.Parallel()
	r, m, setup := startWithSlowSetup(t)
	r.cancel(t, m)
	assert.False(t, alive(setup))
	assert.NoFileExists(t, r.path("runs"))
}

func TestStoppingDuringASlowSetupKeepsTheMission(t *testing.T) {
	t.Parallel()
	r, m, setup := startWithSlowSetup(t)
	require.NoError(t, r.Stop())
	assert.False(t, alive(setup))
	r.touch(t, "go")
	require.NoError(t, r.Start())
	r.Await(t, m, models.Succeeded)
	assert.Equal(t, "ran", r.read(t, "runs"))
}

func TestKill9EndsASlowSetup(t *testing.T) {
	t.Parallel()
	r, _, setup := startWithSlowSetup(t)
	r.Kill9()
	assert.Eventually(t, func() bool { return !alive(setup) }, 30*time.Second, 10*time.Millisecond)
}
