package deploy

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/e2e/loopback"
	"bdx/e2e/testenv"
	"bdx/models"
	"bdx/server/api"
	"bdx/server/client"
)

func TestNginxPassesStreamsAndSockets(t *testing.T) {
	t.Parallel()
	nginx := testenv.Program(t, "nginx")
	port, err := loopback.Reserve()
	require.NoError(t, err)
	t.Cleanup(port.Release)
	runner := fakerunner.Start(fakerunner.Options{})
	t.Cleanup(runner.Close)
	project, err := harness.WriteProject(t.TempDir(), 1)
	require.NoError(t, err)
	origin := "http://" + port.Address
	site := harness.Start(t, project, append(harness.WebhookEnv(runner, harness.Project),
		"BDX_PUBLIC_ORIGIN="+origin, "BDX_TRUSTED_PROXIES=127.0.0.1", "BDX_OS_EXEC=1", "BDX_SLACK_SIGNING_SECRET=opens the inbound listener")...)

	// The example runs as it is, but on this test's ports and without TLS.
	example := regexp.MustCompile(`ssl_certificate.*`).ReplaceAllString(read(t, "../../deploy/nginx.conf"), "")
	example = strings.NewReplacer("443 ssl", port.Address, "http://127.0.0.1:8420", site.URL, "http://127.0.0.1:8765", site.InboundURL).Replace(example)
	dir, scratch := t.TempDir(), ""
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		scratch += kind + "_temp_path " + kind + ";"
	}
	write(t, dir+"/nginx.conf", "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;"+scratch+"\n"+example+"}")
	proxy := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	proxy.Stderr = os.Stderr
	require.NoError(t, proxy.Start())
	t.Cleanup(func() { _ = proxy.Wait() })
	site.URL, site.Client = origin, client.New(origin, site.Token)
	harness.Eventually(t, func() error {
		_, err := site.Client.Status(t.Context())
		return err
	})
	assert.Equal(t, http.StatusOK, site.HTTP(t, "GET", "/echo/health", "").Status)

	// The run ends only once its first event has come through.
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	m := site.Await(t, site.Dispatch(t, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(1)}), models.Running)
	var last models.Event
	for last, err = range site.Client.Events(ctx, m, 0) {
		require.NoError(t, err)
		runner.Runs()[0].Finish(fakerunner.Result{Summary: "Streamed."})
	}
	assert.Equal(t, "Streamed.", last.Text)

	shell, err := site.OpenShell(ctx, api.TerminalInput{Dir: project})
	require.NoError(t, err)
	defer func() { assert.NoError(t, site.KillTerminal(t.Context(), shell.ID)) }()
	ada := site.Join(t, "ada", models.RoleAdmin)
	viewer, err := site.Attach(ctx, shell.ID, 0, http.Header{"Origin": {origin}, "Cookie": {ada.Cookie.Name + "=" + ada.Cookie.Value}})
	require.NoError(t, err)
	defer viewer.CloseNow() //nolint:errcheck // the test is over
	require.NoError(t, viewer.Type(ctx, "echo $((6*7))x\n"))
	_, err = viewer.Expect(ctx, "42x")
	require.NoError(t, err)
}
