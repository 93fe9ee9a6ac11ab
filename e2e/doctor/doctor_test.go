package doctor_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/activities/doctor"
	"bdx/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestDoctorWorksWithOrWithoutAServer(t *testing.T) {
	dir, err := harness.WriteGitProject(t.TempDir(), 1, "An issue")
	require.NoError(t, err)
	site := harness.Prepare(t)
	require.Contains(t, site.CLI(t, "doctor"), "there are none yet")

	site.Args = []string{dir}
	require.NoError(t, site.Start())
	running := site.CLI(t, "doctor")
	t.Log("\n" + running)
	require.Regexp(t, `ok +repository shop +missions start from`, running)
	site.Kill9()
	require.Equal(t, running, site.CLI(t, "doctor"))

	cmd := site.Command("doctor", "--json")
	cmd.Env = append(cmd.Env, "BDX_LISTEM=x")
	out, err := cmd.Output()
	require.EqualError(t, err, "exit status 1")
	var report doctor.Report
	require.NoError(t, json.Unmarshal(out, &report))
	require.False(t, report.OK)
	require.Contains(t, report.Checks[0].Detail, "BDX_LISTEN")
}
