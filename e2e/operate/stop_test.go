package operate

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestSIGTERMFinishesRequestsAndLaunches(t *testing.T) {
	t.Parallel()
	r := withRunner(t).start(t)
	gate := r.runner.Hold(fakerunner.Launch, fakerunner.BeforeAnswering)
	launching := r.tackle(t)
	<-gate.Reached
	r.runner.Hook(fakerunner.Launch, nil)
	_, stream := r.begin(t, "GET /api/projects/shop/dispatch/"+launching.ID+"/stream", "")
	events, err := http.ReadResponse(stream, nil)
	require.NoError(t, err)

	// The interim answer shows that the handler has begun, and waits for the body.
	body, err := json.Marshal(r.nextRequest())
	require.NoError(t, err)
	conn, answers := r.begin(t, "POST /api/projects/shop/dispatch", fmt.Sprintf("Expect: 100-continue\r\nContent-Length: %d\r\n", len(body)))
	res, err := http.ReadResponse(answers, nil)
	require.NoError(t, err)
	require.Equal(t, http.StatusContinue, res.StatusCode)

	stopped := make(chan error, 1)
	go func() { stopped <- r.Stop() }()
	assert.Equal(t, http.StatusServiceUnavailable, r.awaitText(t, "/readyz", "bdx is stopping").Status)
	_, err = conn.Write(body)
	require.NoError(t, err)
	res, err = http.ReadResponse(answers, nil)
	require.NoError(t, err)
	require.Equal(t, http.StatusCreated, res.StatusCode)
	var accepted struct{ Request models.Record }
	require.NoError(t, json.NewDecoder(res.Body).Decode(&accepted))

	_, err = io.ReadAll(events.Body)
	require.NoError(t, err, "the stream ends in good order")
	require.True(t, r.Running(), "a launch is still in progress")
	gate.Release()
	require.NoError(t, <-stopped)

	r.start(t)
	r.end(t, launching, models.Succeeded)
	r.end(t, accepted.Request, models.Succeeded)
}

// begin sends the head of a request as the admin.
func (r *rig) begin(t *testing.T, request, headers string) (net.Conn, *bufio.Reader) {
	conn, err := net.Dial("tcp", r.Address)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n%s\r\n", request, r.Address, r.Token, headers)
	require.NoError(t, err)
	return conn, bufio.NewReader(conn)
}

func TestSIGTERMLeavesAgentsRunning(t *testing.T) {
	t.Parallel()
	shared := t.TempDir()
	stopped, alive := filepath.Join(shared, "stopped"), filepath.Join(shared, "alive")
	r := withAgent(t, harness.Script("await "+stopped, "sh touch "+alive, "say Done.")).start(t, "BDX_AGENTS_SANDBOX_WRITE="+shared)
	m := r.Await(t, r.tackle(t), models.Running)

	require.NoError(t, r.Stop())
	require.NoError(t, os.WriteFile(stopped, nil, 0o600))
	harness.Eventually(t, func() error {
		_, err := os.Stat(alive)
		return err
	})
	assert.Equal(t, "Done.", r.start(t).Await(t, m, models.Succeeded).ResultSummary)
}
