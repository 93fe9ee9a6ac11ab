// Package client is a typed client for bdx's HTTP API. A refusal comes back as
// a *models.Error; a failure to get any answer wraps ErrUnreachable or ErrDropped.
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"bdx/server/api"
)

// The ways in which a call can go unanswered.
var (
	// ErrUnreachable means that no connection was made, so nothing was sent.
	ErrUnreachable = errors.New("no server answers")
	// ErrDropped means that the server may or may not have got the request.
	ErrDropped = errors.New("lost the connection to the server")
)

const (
	answerTimeout = 30 * time.Second
	maxAnswer     = 64 << 20
)

// Client calls one server as one caller. It is safe for concurrent use.
type Client struct {
	// Patience is how long a dropped call or stream is retried, which carries
	// it over a restart of the server. Set it before the first call.
	Patience time.Duration

	base, token string
	http        *http.Client
}

// New returns a client for the server at baseURL, such as http://127.0.0.1:8420.
func New(baseURL, token string) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	transport.ResponseHeaderTimeout = answerTimeout
	if !strings.HasPrefix(baseURL, "https:") {
		transport.Proxy = nil // it would see the token
	}
	return &Client{
		Patience: time.Minute,
		base:     strings.TrimRight(baseURL, "/"),
		token:    token,
		http: &http.Client{
			Transport: transport,
			// A redirect could take the token elsewhere, or turn a POST into a GET.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// Do sends in (unless nil) as JSON and decodes the answer into out. It sends
// the request again after a dropped connection, so the call must be one that is
// safe to repeat. A server that is down from the start fails the call at once.
func (c *Client) Do(ctx context.Context, method, path string, in, out any) error {
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	var dropped error
	answer, err := backoff.Retry(ctx, func() ([]byte, error) {
		answer, err := c.exchange(ctx, method, path, body)
		switch {
		case errors.Is(err, ErrDropped):
			dropped = err
		case dropped == nil || !errors.Is(err, ErrUnreachable):
			return answer, backoff.Permanent(err)
		}
		return nil, dropped
	}, backoff.WithBackOff(pauses()), backoff.WithMaxElapsedTime(c.Patience))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(answer, out); err != nil {
		return fmt.Errorf("%s did not answer like a bdx server: %w", c.base, err)
	}
	return nil
}

func call[T any](ctx context.Context, c *Client, method, path string, in any) (T, error) {
	var out T
	err := c.Do(ctx, method, path, in, &out)
	return out, err
}

func pauses() backoff.BackOff {
	b := backoff.NewExponentialBackOff()
	b.InitialInterval, b.MaxInterval = 25*time.Millisecond, time.Second
	return b
}

func (c *Client) exchange(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	res, err := c.send(ctx, method, path, body, "")
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(res.Body, maxAnswer))
	if err != nil {
		return nil, c.unanswered(err)
	}
	return answer, nil
}

// send makes one request, and returns its response only if that is a 2xx.
func (c *Client) send(ctx context.Context, method, path string, body []byte, lastEventID string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if lastEventID != "" {
		req.Header.Set("Last-Event-ID", lastEventID)
	}
	res, err := c.http.Do(req)
	if err != nil {
		return nil, c.unanswered(err)
	}
	if res.StatusCode/100 == 2 {
		return res, nil
	}
	defer res.Body.Close()
	return nil, c.refusal(res)
}

// refusal returns the error that an unsuccessful response stands for.
func (c *Client) refusal(res *http.Response) error {
	var envelope api.ErrorEnvelope
	if json.NewDecoder(io.LimitReader(res.Body, maxAnswer)).Decode(&envelope) == nil && envelope.Error != nil {
		return envelope.Error
	}
	if res.StatusCode >= http.StatusBadGateway { // a proxy, speaking for a server that is away
		return fmt.Errorf("%w at %s: %s", ErrDropped, c.base, res.Status)
	}
	return fmt.Errorf("%s did not answer like a bdx server: %s", c.base, res.Status)
}

// unanswered classifies a transport's error. A failed TLS handshake, which
// trying again would not cure, counts as no connection.
func (c *Client) unanswered(err error) error {
	op, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	kind := ErrDropped
	if (op != nil && op.Op == "dial") || untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		kind = ErrUnreachable
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return fmt.Errorf("%w at %s: %w", kind, c.base, err)
}
