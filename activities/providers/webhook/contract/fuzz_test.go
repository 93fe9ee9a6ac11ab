package contract

import (
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Whatever a runner puts in an optional field, the status is read.
func FuzzRun(f *testing.F) {
	for _, seed := range []string{`"text"`, `12`, `1.5`, `1e999`, `null`, `{"status":"failed"}`, `[[]]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		body := strings.ReplaceAll(`{"summary":V,"duration_ms":V,"pr_url":V,"issue_id":V,"error":V,"status":"succeeded"}`, "V", value)
		if !json.Valid([]byte(value)) || !json.Valid([]byte(body)) {
			t.Skip("it is no value")
		}
		var run Run
		require.NoError(t, json.Unmarshal([]byte(body), &run))
		require.Equal(t, "succeeded", run.Status)
	})
}

// A valid id is one segment of a path, and a signature holds for that path and body alone.
func FuzzSignedRequest(f *testing.F) {
	f.Add("agent:1", []byte(`{"version":1}`), "0")
	f.Add("..", []byte(nil), "/x")
	f.Add("a.", []byte("\n"), "\n")
	f.Fuzz(func(t *testing.T, id string, body []byte, extra string) {
		if !ValidID(id) {
			return
		}
		const secret = "a secret"
		u, err := url.Parse("https://runner.example" + Path("agents", id))
		require.NoError(t, err)
		require.Equal(t, "/agents", path.Dir(path.Clean(u.Path)))
		req := &http.Request{Method: http.MethodPost, URL: u, RequestURI: u.RequestURI(), Header: http.Header{}}
		Sign(req, body, secret)
		require.NoError(t, Verify(req, body, secret))
		if extra != "" {
			require.Error(t, Verify(req, append(body, extra...), secret))
			req.RequestURI += url.PathEscape(extra)
			require.Error(t, Verify(req, body, secret))
		}
	})
}
