package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	requestTimeout = 30 * time.Second
	maxReply       = 16 << 20
	// A list is read up to maxPages pages of pageSize, which every host allows.
	pageSize = 50
	maxPages = 20
	// maxPause bounds how long a host can ask to be left alone.
	maxPause = time.Hour
)

// StatusError is an answer other than 2xx.
type StatusError struct {
	Status int
	text   string
}

func (e *StatusError) Error() string { return e.text }

func hasStatus(err error, status int) bool {
	e, ok := errors.AsType[*StatusError](err)
	return ok && e.Status == status
}

func notFound(err error) bool { return hasStatus(err, http.StatusNotFound) }

// LimitError means that the host's rate limit is spent. Nothing is sent to
// its API until the limit lifts.
type LimitError struct{ Until time.Time }

func (e *LimitError) Error() string {
	return "the host's rate limit is spent until " + e.Until.UTC().Format("15:04:05 MST")
}

// client calls one host's JSON API. It follows no redirect and no link that the
// host gives, so the token cannot be led elsewhere.
type client struct {
	host *Host
	base string
	user string // set if the API takes basic authentication
	http http.Client

	pausedUntil atomic.Int64 // Unix milliseconds
}

func newClient(h *Host, transport http.RoundTripper) *client {
	return &client{host: h, http: http.Client{
		Transport: transport, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func get[T any](ctx context.Context, c *client, path string) (reply T, err error) {
	err = c.call(ctx, http.MethodGet, c.base+path, nil, &reply)
	return reply, err
}

func post[T any](ctx context.Context, c *client, path string, body any) (T, error) {
	return postTo[T](ctx, c, c.base+path, body)
}

func postTo[T any](ctx context.Context, c *client, address string, body any) (reply T, err error) {
	encoded, err := json.Marshal(body)
	if err == nil {
		err = c.call(ctx, http.MethodPost, address, encoded, &reply)
	}
	return reply, err
}

// pages gathers a list, whose pages count from 1.
func pages[T any](read func(page int) (items []T, more bool, err error)) (all []T, err error) {
	for page := 1; page <= maxPages; page++ {
		items, more, err := read(page)
		if all = append(all, items...); err != nil || !more {
			return all, err
		}
	}
	return all, nil
}

// paged asks GitHub or GitLab for a page of the list at path.
func paged(path string, page int) string {
	path, query, _ := strings.Cut(path, "?")
	return strings.TrimSuffix(fmt.Sprintf("%s?per_page=%d&page=%d&%s", path, pageSize, page, query), "&")
}

// list reads a list that GitHub or GitLab gives as bare arrays. Past its end,
// they give an empty one.
func list[T any](ctx context.Context, c *client, path string) ([]T, error) {
	return pages(func(page int) ([]T, bool, error) {
		items, err := get[[]T](ctx, c, paged(path, page))
		return items, len(items) == pageSize, err
	})
}

func (c *client) call(ctx context.Context, method, address string, body []byte, reply any) error {
	if until := time.UnixMilli(c.pausedUntil.Load()); time.Now().Before(until) {
		return &LimitError{until}
	}
	authorization, err := c.host.authorization(ctx, c.user)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = http.Header{
		"Authorization": {authorization}, "Accept": {"application/json"}, "Content-Type": {"application/json"}, "User-Agent": {"bdx"},
	}
	if _, ok := c.host.adapter.(gitHub); ok {
		req.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return fmt.Errorf("%s did not answer: %s", c.host.Label, c.host.scrubber.Clean(errors.Unwrap(err).Error(), 300))
	}
	defer resp.Body.Close()
	raw, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if pause := pauseFor(resp, raw); pause > 0 {
		until := time.Now().Add(min(pause, maxPause))
		c.pausedUntil.Store(until.UnixMilli())
		if resp.StatusCode/100 != 2 {
			return &LimitError{until}
		}
	}
	if resp.StatusCode/100 != 2 {
		return &StatusError{resp.StatusCode, fmt.Sprintf("%s answered %d %s: %s",
			c.host.Label, resp.StatusCode, http.StatusText(resp.StatusCode), c.host.scrubber.Clean(string(raw), 500))}
	}
	if err != nil || json.Unmarshal(raw, reply) != nil {
		return fmt.Errorf("%s's answer is not the JSON that was expected; check %s.url", c.host.Label, c.host.Kind)
	}
	return nil
}

// pauseFor says how long an answer asks for the API to be left alone.
func pauseFor(resp *http.Response, body []byte) time.Duration {
	if seconds, err := strconv.ParseInt(resp.Header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(max(seconds, 1)) * time.Second
	}
	for _, prefix := range []string{"X-RateLimit-", "RateLimit-"} { // GitHub's, and GitLab's
		if reset, err := strconv.ParseInt(resp.Header.Get(prefix+"Reset"), 10, 64); err == nil && resp.Header.Get(prefix+"Remaining") == "0" {
			return max(time.Until(time.Unix(reset, 0)), time.Second)
		}
	}
	// Only its message tells GitHub's secondary limit from a refusal.
	if resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode == http.StatusForbidden && bytes.Contains(body, []byte("rate limit")) {
		return time.Minute
	}
	return 0
}
