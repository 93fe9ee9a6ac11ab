package embedded

import (
	"bytes"
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bdx/models"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

const token = "test-token"

func options(dir string) Options {
	return Options{Dir: dir, Listen: "127.0.0.1:0", Token: token, SearchAttributes: []string{"Project"}, Log: slog.New(slog.DiscardHandler)}
}

func start(t *testing.T, opts Options) *Server {
	t.Helper()
	server, err := Start(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })
	return server
}

func dial(t *testing.T, server *Server, token string) client.Client {
	t.Helper()
	opts := client.Options{HostPort: server.Address(), Logger: sdklog.NewStructuredLogger(slog.New(slog.DiscardHandler))}
	if token != "" {
		opts.Credentials = client.NewAPIKeyStaticCredentials(token)
		opts.ConnectionOptions.TLSDisabled = true
	}
	c, err := client.NewLazyClient(opts)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func awaitSignal(ctx workflow.Context) (err error) {
	workflow.NewSelector(ctx).
		AddReceive(workflow.GetSignalChannel(ctx, "finish"), func(workflow.ReceiveChannel, bool) {}).
		AddReceive(ctx.Done(), func(workflow.ReceiveChannel, bool) { err = ctx.Err() }).
		Select(ctx)
	return err
}

func begin(t *testing.T, c client.Client) error {
	_, err := c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{
		ID: "mission", TaskQueue: "test",
		TypedSearchAttributes: temporal.NewSearchAttributes(temporal.NewSearchAttributeKeyKeyword("Project").ValueSet("shop")),
	}, awaitSignal)
	return err
}

// finish runs the workflow to its end and returns its result.
func finish(t *testing.T, c client.Client) error {
	w := worker.New(c, "test", worker.Options{})
	w.RegisterWorkflow(awaitSignal)
	require.NoError(t, w.Start())
	defer w.Stop()
	return c.GetWorkflow(t.Context(), "mission", "").Get(t.Context(), nil)
}

func TestTokenIsNeeded(t *testing.T) {
	server := start(t, options(t.TempDir()))
	for _, wrong := range []string{"", "wrong"} {
		var denied *serviceerror.PermissionDenied
		require.ErrorAs(t, begin(t, dial(t, server, wrong)), &denied)
	}
	require.NoError(t, begin(t, dial(t, server, token)))
}

func TestInternalPortsNeedTheCertificate(t *testing.T) {
	provider, err := newInternodeTLS()
	require.NoError(t, err)
	serverTLS, _ := provider.GetInternodeServerConfig()
	peer, _ := provider.GetInternodeClientConfig()
	handshake := func(clientTLS *tls.Config) error {
		near, far := net.Pipe()
		defer near.Close()
		go func() { _, _ = io.Copy(io.Discard, tls.Client(far, clientTLS)) }()
		return tls.Server(near, serverTLS).Handshake()
	}
	require.NoError(t, handshake(peer))
	stranger := peer.Clone()
	stranger.Certificates = nil
	require.ErrorContains(t, handshake(stranger), "certificate")
}

func TestRestartKeepsAWorkflowAndLogsNothing(t *testing.T) {
	var log bytes.Buffer
	opts := options(filepath.Join(t.TempDir(), "odd ?#%41 name"))
	opts.Log = slog.New(slog.NewTextHandler(&log, nil))
	first := start(t, opts)
	require.NoError(t, begin(t, dial(t, first, token)))
	require.NoError(t, first.Stop())

	second := start(t, opts)
	c := dial(t, second, token)
	require.NoError(t, c.SignalWorkflow(t.Context(), "mission", "", "finish", nil))
	require.NoError(t, finish(t, c))
	namespace, err := c.WorkflowService().DescribeNamespace(t.Context(), &workflowservice.DescribeNamespaceRequest{Namespace: models.Namespace})
	require.NoError(t, err)
	require.Equal(t, 30*24*time.Hour, namespace.Config.WorkflowExecutionRetentionTtl.AsDuration())
	require.NoError(t, second.Stop())
	require.Empty(t, log.String())
}

func TestUnusableDatabaseIsSetAside(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"another version": func(path string) error {
			return os.Rename(path, filepath.Join(filepath.Dir(path), "temporal-1.0.0-0.db"))
		},
		"garbage":   func(path string) error { return os.WriteFile(path, bytes.Repeat([]byte("junk"), 4096), 0o600) },
		"cut short": func(path string) error { return os.Truncate(path, 20_000) },
		"empty":     func(path string) error { return os.Truncate(path, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			opts := options(t.TempDir())
			_, err := prepareDatabase(opts)
			require.NoError(t, err)
			files, err := os.ReadDir(opts.Dir)
			require.NoError(t, err)
			require.NoError(t, spoil(filepath.Join(opts.Dir, files[0].Name())))

			require.NoError(t, begin(t, dial(t, start(t, opts), token)))
			kept, err := os.ReadDir(filepath.Join(opts.Dir, setAsideDir))
			require.NoError(t, err)
			require.Len(t, kept, 2)
		})
	}
}

func TestUnusableAddress(t *testing.T) {
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	for listen, cause := range map[string]string{busy.Addr().String(): "already in use", ":0": "only on loopback"} {
		opts := options(t.TempDir())
		opts.Listen = listen
		_, err := Start(t.Context(), opts)
		require.ErrorContains(t, err, cause)
		require.ErrorContains(t, err, "BDX_TEMPORAL_LISTEN")
	}
}

func TestUIListsAndCancels(t *testing.T) {
	server := start(t, options(t.TempDir()))
	c := dial(t, server, token)
	require.NoError(t, begin(t, c))
	handler, err := UI(server.Address(), models.Namespace, token, nil)
	require.NoError(t, err)
	call := func(method, path, site string) *httptest.ResponseRecorder {
		request := httptest.NewRequest(method, uiPath+path, strings.NewReader("{}"))
		request.Header.Set("Authorization", "Bearer the-visitors-own")
		request.Header.Set("Sec-Fetch-Site", site)
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		return response
	}
	get := func(path string) *httptest.ResponseRecorder { return call(http.MethodGet, path, "same-origin") }

	page := get("/namespaces/default/workflows")
	require.Contains(t, page.Body.String(), `base: "/temporal"`)
	require.Contains(t, page.Header().Get("Content-Security-Policy"), "default-src 'self'")
	require.Contains(t, get("/api/v1/settings").Body.String(), `"DisableNewsFetch":true`)

	const workflows = "/api/v1/namespaces/default/workflows"
	require.Eventually(t, func() bool {
		return strings.Contains(get(workflows+"?query=Project%3D'shop'").Body.String(), `"mission"`)
	}, time.Minute, 20*time.Millisecond)

	require.Equal(t, http.StatusForbidden, call(http.MethodPost, workflows+"/mission/cancel", "same-site").Code)
	require.Equal(t, http.StatusOK, call(http.MethodPost, workflows+"/mission/cancel", "same-origin").Code)
	require.True(t, temporal.IsCanceledError(finish(t, c)))
}
