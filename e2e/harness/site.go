package harness

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
)

// Site is a Server that belongs to a test. Its methods fail the test that
// they are given, so subtests can share one site.
type Site struct{ *Server }

// Prepare returns a site that is not yet started. When the test ends, the
// server is killed, and its log is shown if the test failed.
func Prepare(t testing.TB) Site {
	t.Helper()
	server, err := New(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() {
		server.Close()
		if log := server.Log(); t.Failed() {
			t.Logf("the server's log ends:\n%s", log[max(0, len(log)-6000):])
		}
	})
	return Site{server}
}

// Start serves a linked folder, with further settings as NAME=value.
func Start(t testing.TB, dir string, env ...string) Site {
	t.Helper()
	s := Prepare(t)
	s.Args, s.Env = []string{dir}, append(s.Env, env...)
	require.NoError(t, s.Start())
	return s
}

// Eventually waits until check returns nil.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	require.NoError(t, Until(check))
}

// CLI runs a bdx command that must succeed, and returns its standard output.
func (s Site) CLI(t testing.TB, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := s.Command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "bdx %q\n%s%s", args, out, &stderr)
	return string(out)
}

// Dispatch submits a request that must be accepted.
func (s Site) Dispatch(t testing.TB, project string, req models.Request) models.Record {
	t.Helper()
	m, err := s.Client.Dispatch(t.Context(), project, req)
	require.NoError(t, err)
	return m
}

// AwaitRecord returns the mission's record once it is as wanted.
func (s Site) AwaitRecord(t testing.TB, m models.Record, wanted func(models.Record) bool) models.Record {
	t.Helper()
	var latest models.Record
	Eventually(t, func() (err error) {
		if latest, err = s.Client.Get(t.Context(), m); err == nil && !wanted(latest) {
			return fmt.Errorf("the mission is still %+v", latest)
		}
		return err
	})
	return latest
}

// Await returns the mission's record once it has a status, and fails as soon
// as it ends with another.
func (s Site) Await(t testing.TB, m models.Record, status models.Status) models.Record {
	t.Helper()
	m = s.AwaitRecord(t, m, func(m models.Record) bool { return m.Status == status || m.Status.Final() })
	require.Equal(t, status, m.Status, "%+v", m)
	return m
}

// Said returns the text of each of the mission's turns by one speaker.
func (s Site) Said(t testing.TB, m models.Record, by models.Speaker) []string {
	t.Helper()
	turns, err := s.Client.Turns(t.Context(), m)
	require.NoError(t, err)
	var texts []string
	for _, turn := range turns {
		if turn.Role == by {
			texts = append(texts, turn.Text)
		}
	}
	return texts
}

// Response is an answer as it came over the wire.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// HTTP makes one request as the admin and follows no redirect. The headers are
// names and values in turn; an empty value removes the header.
func (s Site) HTTP(t testing.TB, method, path, body string, headers ...string) Response {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader(body))
	require.NoError(t, err)
	req.Header.Set("Authorization", "Bearer "+s.Token)
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		if req.Header.Del(headers[i]); headers[i+1] != "" {
			req.Header.Set(headers[i], headers[i+1])
		}
	}
	req.Close = true // a kept connection would not outlive a restart
	direct := http.Client{
		Timeout:       Patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	res, err := direct.Do(req)
	require.NoError(t, err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	require.NoError(t, err)
	return Response{Status: res.StatusCode, Header: res.Header, Body: string(text)}
}
