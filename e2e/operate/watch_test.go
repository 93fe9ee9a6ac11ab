package operate

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
)

const alertRules = "../../deploy/prometheus-alerts.yml"

func TestLogsAndMetricsTellOfEachRun(t *testing.T) {
	t.Parallel()
	r := withAgent(t, harness.Script("say Done."), harness.Script("fail It broke.")).start(t,
		"BDX_LOG_FORMAT=json", "BDX_NOTIFY_WEBHOOK_URL="+refusingURL(t), "BDX_NOTIFY_WEBHOOK_SECRET=a secret for the alert webhook's tests")
	good, bad := r.Await(t, r.tackle(t), models.Succeeded), r.Await(t, r.tackle(t), models.Failed)
	require.NoError(t, os.Rename(r.dir, filepath.Join(t.TempDir(), "moved")))

	var scraped string
	for _, line := range []string{
		`bdx_runs_ended_total{outcome="succeeded",provider="claude"} 1`,
		`bdx_runs_ended_total{outcome="failed",provider="claude"} 1`,
		`bdx_runs_ended_total{outcome="cancelled",provider="claude"} 0`,
		`bdx_queue_wait_seconds_count{provider="claude"} 2`,
		`bdx_launch_seconds_count{provider="claude"} 2`,
		`bdx_spend_usd_total{provider="claude"} 0.02`,
		`bdx_tokens_total{direction="output",provider="claude"} 20`,
		`bdx_deliveries{status="pending"} 2`,
		`bdx_ledgers{state="stale"} 1`,
		`bdx_armed 1`,
	} {
		scraped = r.awaitText(t, "/metrics", line+"\n").Body
	}
	assert.NotContains(t, scraped, harness.Project, "labels are bounded")
	rules, err := os.ReadFile(alertRules)
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`bdx_[a-z_]+`).FindAllString(string(rules), -1) {
		assert.Regexp(t, `(?m)^`+name+`[ {]`, scraped, "an alert rule reads it")
	}

	assert.Equal(t, http.StatusUnauthorized, r.HTTP(t, "GET", "/metrics", "", "Authorization", "").Status)
	reader := r.MintToken(t, "prometheus", models.ScopeRead)
	assert.Equal(t, http.StatusOK, r.HTTP(t, "GET", "/metrics", "", "Authorization", "Bearer "+reader).Status)
	assert.Equal(t, "database: ok\ntemporal: ok\ndisk: ok\nledgers: ok\n", r.HTTP(t, "GET", "/readyz", "", "Authorization", "").Body)

	require.NoError(t, r.Stop())
	told := map[string][]string{}
	for line := range strings.Lines(r.Log()) {
		var entry struct{ Msg, Mission, Status string }
		if json.Unmarshal([]byte(line), &entry) == nil && strings.HasPrefix(entry.Msg, "run ") {
			told[entry.Mission] = append(told[entry.Mission], strings.TrimSpace(entry.Msg+" "+entry.Status))
		}
	}
	assert.Equal(t, map[string][]string{
		good.ID: {"run launched", "run ended succeeded"},
		bad.ID:  {"run launched", "run ended failed"},
	}, told)
}

// refusingURL is an alert webhook that is out of order.
func refusingURL(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	t.Cleanup(server.Close)
	return server.URL
}
