package limits

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"bdx/e2e/harness"
)

// memoryCap bounds the private memory that the server, or anything it starts, may map.
// The harness bounds the time of each request and wait.
const memoryCap = 1536 << 20

func TestMain(m *testing.M) { harness.Main(m) }

// start serves a folder under the cap. The server must still be well when the test ends.
func start(t *testing.T, dir string, env ...string) harness.Site {
	s := harness.Start(t, dir, env...)
	if harness.RaceLog() == "" { // the race detector maps many times as much
		require.NoError(t, unix.Prlimit(s.PID(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil))
	}
	t.Cleanup(func() {
		res, err := http.Get(s.URL + "/healthz")
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, res.StatusCode)
	})
	return s
}
