package fakerunner

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestSignatureMatchesTheContractsVector(t *testing.T) {
	got := signature(strings.Repeat("a", 32), "1700000000", "GET", "/beadsmith/agents/a%3A1/latest-run", nil)
	if want := "v1=10baf0fe0c43f0a3d0baf834e180f0a4a002fd06175f33e0a31ccddeb15002f0"; got != want {
		t.Errorf("signature = %s, want %s", got, want)
	}
}

func TestOnlyExactRequestsPass(t *testing.T) {
	r := Start(Options{})
	defer r.Close()
	r.begin(&Run{})
	const path = "/agents/agent%3A1/runs/run%3A1"
	for name, c := range map[string]struct {
		secret, signed string
		age            time.Duration
		want           int
	}{
		"exact":          {r.Secret, basePath + path, 0, http.StatusOK},
		"another secret": {"other", basePath + path, 0, http.StatusUnauthorized},
		"no prefix":      {r.Secret, path, 0, http.StatusUnauthorized},
		"decoded path":   {r.Secret, basePath + "/agents/agent:1/runs/run:1", 0, http.StatusUnauthorized},
		"stale":          {r.Secret, basePath + path, time.Hour, http.StatusUnauthorized},
	} {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, r.URL+path, nil)
		timestamp := fmt.Sprint(time.Now().Add(-c.age).Unix())
		req.Header.Set("X-Beadsmith-Contract", "1")
		req.Header.Set("X-Beadsmith-Timestamp", timestamp)
		req.Header.Set("X-Beadsmith-Signature", signature(c.secret, timestamp, "GET", c.signed, nil))
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		_ = resp.Body.Close()
		if resp.StatusCode != c.want {
			t.Errorf("%s: status %d, want %d", name, resp.StatusCode, c.want)
		}
	}
}
