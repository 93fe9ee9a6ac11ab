package fakerunner

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const freshness = 5 * time.Minute

// verified answers 401 to any request that the contract would not accept.
func (r *Runner) verified(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return // the client has gone
		}
		if !r.authentic(req, body) {
			r.mu.Lock()
			r.rejected++
			r.mu.Unlock()
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		req.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, req)
	})
}

func (r *Runner) authentic(req *http.Request, body []byte) bool {
	timestamp := req.Header.Get("X-Beadsmith-Timestamp")
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	// RequestURI is the path as it was sent, with its escapes.
	want := signature(r.Secret, timestamp, req.Method, req.RequestURI, body)
	return err == nil && time.Since(time.Unix(seconds, 0)).Abs() <= freshness &&
		req.Header.Get("X-Beadsmith-Contract") == "1" &&
		strings.HasPrefix(req.Header.Get("Content-Type"), "application/json") == (len(body) > 0) &&
		hmac.Equal([]byte(req.Header.Get("X-Beadsmith-Signature")), []byte(want))
}

func signature(secret, timestamp, method, rawPath string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(strings.TrimSpace(secret)))
	mac.Write(fmt.Appendf(nil, "%s.%s %s\n%s", timestamp, method, rawPath, body))
	return fmt.Sprintf("v1=%x", mac.Sum(nil))
}
