package providers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"bdx/config"
)

const (
	// RequestTimeout bounds one request to a remote provider.
	RequestTimeout = 15 * time.Second
	// maxReply bounds the part of an answer that is read.
	maxReply = 4 << 20
)

// ParseBaseURL checks the address of a remote provider, and drops a trailing slash.
func ParseBaseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(raw), "/"))
	if err != nil || u.Host == "" || u.User != nil || strings.ContainsAny(raw, "?#") {
		return nil, errors.New("must be a URL without credentials, query or fragment")
	}
	if !config.IsSecureURL(u.String()) {
		return nil, errors.New("must use https, or http on loopback")
	}
	return u, nil
}

// HTTPClient calls a remote provider's JSON API, and says of each failure
// whether the request can have had an effect. It follows no redirect, and its
// errors hold nothing that the other side wrote.
type HTTPClient struct{ reads, writes *http.Client }

// NewHTTPClient returns a client with connections of its own.
func NewHTTPClient() *HTTPClient {
	client := func(idle time.Duration) *http.Client {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.IdleConnTimeout, transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idle, 256, 256
		return &http.Client{
			Transport:     transport,
			Timeout:       RequestTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	}
	// A write on a connection that the server is just closing has an unknown
	// outcome, so writes drop theirs sooner than common servers do.
	return &HTTPClient{reads: client(time.Minute), writes: client(time.Second)}
}

// Call is one request.
type Call struct {
	Method, URL string
	Body        any // sent as JSON, unless nil
	Reply       any // receives the JSON answer, unless nil
	// Sign adds credentials, given the encoded body.
	Sign func(req *http.Request, body []byte)
	// Answered, if set, sees the status and headers of any answer.
	Answered func(*http.Response)
}

// Call sends a request. A failure before it had a connection wraps ErrNotSent,
// and an answer other than 2xx is a *StatusError.
func (c *HTTPClient) Call(ctx context.Context, call Call) error {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := call.request(ctx)
	if err != nil {
		return err
	}
	client := c.writes
	if call.Method == http.MethodGet {
		client = c.reads
	}
	resp, err := client.Do(req)
	if err != nil {
		if !connected.Load() {
			return fmt.Errorf("%w: %w", ErrNotSent, errors.Unwrap(err))
		}
		return brokenOff(err)
	}
	defer resp.Body.Close()
	if call.Answered != nil {
		call.Answered(resp)
	}
	raw, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	switch {
	case resp.StatusCode/100 != 2:
		return &StatusError{Status: resp.StatusCode}
	case call.Reply == nil:
		return nil
	case err != nil:
		return brokenOff(err)
	case len(raw) > maxReply:
		return fmt.Errorf("the provider's answer is larger than %d MiB", maxReply>>20)
	case json.Unmarshal(raw, call.Reply) != nil:
		return errors.New("the provider's answer is not the JSON that was expected")
	}
	return nil
}

func (call Call) request(ctx context.Context) (_ *http.Request, err error) {
	var body []byte
	if call.Body != nil {
		if body, err = json.Marshal(call.Body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, call.Method, call.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if call.Body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	req.Header.Set("Accept", "application/json")
	call.Sign(req, body)
	return req, nil
}

// brokenOff leaves out err's text, which can quote what the other side sent.
func brokenOff(err error) error {
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return fmt.Errorf("the provider did not answer within %v", RequestTimeout)
	}
	return errors.New("the connection to the provider broke before a whole answer came")
}

// StatusError is an HTTP answer other than 2xx.
type StatusError struct{ Status int }

func (e *StatusError) Error() string {
	text := fmt.Sprintf("the provider answered %d %s", e.Status, http.StatusText(e.Status))
	switch {
	case e.Status/100 == 3:
		return text + ", and redirects are not followed; configure the final URL"
	case e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden:
		return text + "; check its credential"
	}
	return text
}

// Is makes the error an ErrRefused, unless the status is a 5xx other than 501:
// a server or gateway can give those after the work has begun.
func (e *StatusError) Is(target error) bool {
	return target == ErrRefused && (e.Status < 500 || e.Status == http.StatusNotImplemented)
}

// HasStatus reports whether err is an answer with one of the given statuses.
func HasStatus(err error, statuses ...int) bool {
	e, ok := errors.AsType[*StatusError](err)
	return ok && slices.Contains(statuses, e.Status)
}
