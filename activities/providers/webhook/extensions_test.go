package webhook_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/providers"
	"bdx/e2e/fakerunner"
)

func TestOnlyAFenceMeansNothingStarted(t *testing.T) {
	for _, status := range []int{200, 400, 404, 405, 501, 502} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = w.Write([]byte(`{"fenced":true}`))
		}))
		_, err := open(t, &fakerunner.Runner{URL: server.URL, Secret: fakerunner.DefaultSecret}).Adopt(t.Context(), providers.Job{Key: "k"})
		server.Close()
		assert.NotErrorIs(t, err, providers.ErrUnknownRun, status)
		if status != http.StatusBadGateway { // which may pass
			assert.ErrorIs(t, err, providers.ErrUnsupported, status)
		}
	}
}

func TestPlainRunnerGetsOnlyVersion1(t *testing.T) {
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		requests = append(requests, req.Method+" "+req.URL.Path)
		_, _ = w.Write([]byte(`{"agent_id":"a","run_id":"r","status":"running"}`))
	}))
	defer server.Close()
	p := open(t, &fakerunner.Runner{URL: server.URL, Secret: strings.Repeat("s", 32)})

	h, err := p.Launch(t.Context(), providers.Job{Key: "k"})
	require.NoError(t, err)
	report, err := p.Status(t.Context(), h)
	require.NoError(t, err)
	assert.False(t, report.SelfTimed)
	assert.ErrorIs(t, p.Stream(t.Context(), h, "", nil), providers.ErrUnsupported)
	assert.False(t, providers.Describe(p).Capabilities.LiveEvents)
	assert.Equal(t, []string{"POST /agents", "GET /agents/a/runs/r"}, requests)
}
