package inbound

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/coder/websocket"
)

const callTimeout = 10 * time.Second

// direct follows no redirect, which could lead to a host that was not configured.
var direct = &http.Client{
	Timeout:       callTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Remote calls one service, and no other host whatever address the service's
// messages name. Its errors never hold an address, as many contain a token.
type Remote struct {
	// API is the configured base address.
	API string
	// Domains are further domains that belong to the service.
	Domains   []string
	UserAgent string
}

// Owns reports whether an address is the service's: the API's own host and
// port, or with TLS, the API's host or one of Domains, or a name below them.
func (r Remote) Owns(address string) bool {
	base, baseErr := url.Parse(r.API)
	u, err := url.Parse(address)
	if baseErr != nil || err != nil || u.User != nil {
		return false
	}
	secure := u.Scheme == "https" || u.Scheme == "wss"
	if u.Host == base.Host {
		return secure || base.Scheme == "http"
	}
	if !secure || u.Port() != base.Port() || net.ParseIP(base.Hostname()) != nil {
		return false
	}
	for _, domain := range append([]string{base.Hostname()}, r.Domains...) {
		if strings.HasSuffix("."+u.Hostname(), "."+domain) {
			return true
		}
	}
	return false
}

var errForeign = backoff.Permanent(errors.New("the service named a host that is not its own, which bdx does not contact"))

// Call sends in as JSON unless it is nil, and decodes the answer into out unless
// that is nil. Its errors tell package backoff whether and when to try again.
func (r Remote) Call(ctx context.Context, method, address, authorization string, in, out any) error {
	if !r.Owns(address) {
		return errForeign
	}
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, address, &body)
	if err != nil {
		return withoutAddress(err)
	}
	req.Header.Set("Content-Type", "application/json; charset=utf-8")
	req.Header.Set("User-Agent", r.UserAgent)
	if authorization != "" {
		req.Header.Set("Authorization", authorization)
	}
	res, err := direct.Do(req)
	if err != nil {
		return withoutAddress(err)
	}
	defer res.Body.Close()
	if res.StatusCode >= http.StatusMultipleChoices {
		return refusal(res)
	}
	if out == nil {
		return nil
	}
	return json.NewDecoder(io.LimitReader(res.Body, MaxBody)).Decode(out)
}

func refusal(res *http.Response) error {
	err := fmt.Errorf("%s answered %s", res.Request.URL.Host, res.Status)
	if res.StatusCode == http.StatusUnauthorized {
		return backoff.Permanent(fmt.Errorf("%w; replace the token", err))
	}
	if seconds, parseErr := strconv.ParseFloat(res.Header.Get("Retry-After"), 64); parseErr == nil && seconds > 0 {
		return fmt.Errorf("%w: %w", err, backoff.RetryAfter(int(min(seconds, 3600))+1))
	}
	return err
}

// Dial opens a WebSocket to the service.
func (r Remote) Dial(ctx context.Context, address string) (*websocket.Conn, error) {
	if !r.Owns(address) {
		return nil, errForeign
	}
	conn, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: direct}) //nolint:bodyclose // Dial sees to the body
	if err != nil {
		return nil, withoutAddress(err)
	}
	conn.SetReadLimit(MaxBody)
	return conn, nil
}

func withoutAddress(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
