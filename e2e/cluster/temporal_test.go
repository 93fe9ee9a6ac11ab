package cluster

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
)

const apiKey = "a-key-for-the-stand-in-cloud"

// guard puts a Temporal behind mutual TLS and an API key, and refuses operators'
// calls, as a hosted one does. It returns the settings that get through.
func guard(t *testing.T, address string) []string {
	proxy, plain := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address}), &http.Protocols{}
	plain.SetUnencryptedHTTP2(true)
	proxy.Transport, proxy.ErrorLog = &http.Transport{Protocols: plain}, log.New(io.Discard, "", 0)
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+apiKey || strings.Contains(r.URL.Path, "OperatorService") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	front.EnableHTTP2, front.TLS = true, &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	front.StartTLS()
	t.Cleanup(front.Close)

	key, err := x509.MarshalPKCS8PrivateKey(front.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	save := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	cert := save("CERTIFICATE", front.Certificate().Raw)
	return []string{
		"BDX_TEMPORAL_ADDRESS=" + front.Listener.Addr().String(), "BDX_TEMPORAL_NAMESPACE=other", "BDX_TEMPORAL_API_KEY=" + apiKey,
		"BDX_TEMPORAL_CA_FILE=" + cert, "BDX_TEMPORAL_CERT_FILE=" + cert, "BDX_TEMPORAL_KEY_FILE=" + save("PRIVATE KEY", key),
	}
}

func TestAGuardedTemporalServesOneProcessOnSQLite(t *testing.T) {
	t.Parallel()
	settings := guard(t, harness.StartTemporal(t).Address)
	site := harness.Start(t, writeProject(t, 1), append(settings, harness.WebhookEnv(startRunner(t, finishAtOnce), harness.Project)...)...)
	m := site.Await(t, site.Dispatch(t, harness.Project, tackle(1)), models.Succeeded)
	assert.Contains(t, site.Log(), "temporal operator search-attribute create --namespace other --name BdxProject --type Keyword")
	assert.NotContains(t, site.Log(), apiKey)

	link := "/temporal/namespaces/default/workflows/" + m.ID
	assert.Equal(t, "/temporal/namespaces/other/workflows/"+m.ID, site.HTTP(t, http.MethodGet, link, "").Header.Get("Location"))
	assert.Contains(t, site.HTTP(t, http.MethodGet, "/temporal/api/v1/namespaces/other/workflows/"+m.ID, "").Body, models.MissionWorkflow)
	site.Env = append(site.Env, "BDX_TEMPORAL_UI_URL=https://temporal.example.com/")
	require.NoError(t, site.Restart())
	assert.Equal(t, "https://temporal.example.com/namespaces/other/workflows/"+m.ID, site.HTTP(t, http.MethodGet, link, "").Header.Get("Location"))

	site.Env = append(site.Env, "BDX_TEMPORAL_API_KEY=not-the-right-key")
	require.ErrorContains(t, site.Restart(), "check BDX_TEMPORAL_API_KEY")
}
