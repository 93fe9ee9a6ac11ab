package devin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"bdx/activities/providers"
	"bdx/config"
)

const (
	pageSize = "200" // the most that the API allows
	maxPages = 50
	// The bounds of the pause after a 429.
	minCooling = time.Second
	maxCooling = time.Minute
)

// api is a client of one organization's sessions, within one request budget.
type api struct {
	sessions string // the collection's URL
	key      config.Secret
	client   *providers.HTTPClient
	budget   *rate.Limiter

	mu        sync.Mutex
	cooling   time.Duration // the last pause; 0 once a request gets through
	coolUntil time.Time
}

type newSession struct {
	Prompt string   `json:"prompt"`
	Title  string   `json:"title"`
	Tags   []string `json:"tags"`
	Repos  []string `json:"repos,omitempty"`
	MaxACU int      `json:"max_acu_limit,omitempty"`
	// SecretIDs is always an empty list: none at all can mean every secret.
	SecretIDs [0]string `json:"secret_ids"`
}

type session struct {
	ID           string   `json:"session_id"`
	Parent       string   `json:"parent_session_id"`
	URL          string   `json:"url"`
	Status       string   `json:"status"`
	Detail       string   `json:"status_detail"`
	Tags         []string `json:"tags"`
	PullRequests []struct {
		URL string `json:"pr_url"`
	} `json:"pull_requests"`
}

type message struct {
	Source string `json:"source"` // devin or user
	Text   string `json:"message"`
}

type newMessage struct {
	Text string `json:"message"`
}

type newTags struct {
	Tags []string `json:"tags"`
}

type page[T any] struct {
	Items []T    `json:"items"`
	End   string `json:"end_cursor"`
	More  bool   `json:"has_next_page"`
}

func (a *api) session(ctx context.Context, id string) (s session, err error) {
	err = a.call(ctx, http.MethodGet, sessionPath(id), nil, &s)
	return s, unknownIfAbsent(err)
}

func (a *api) messages(ctx context.Context, id string) ([]message, error) {
	all, err := list[message](ctx, a, sessionPath(id)+"/messages", url.Values{})
	return all, unknownIfAbsent(err)
}

// list reads every page of a collection.
func list[T any](ctx context.Context, a *api, path string, query url.Values) (all []T, err error) {
	query.Set("first", pageSize)
	for range maxPages {
		var p page[T]
		if err := a.call(ctx, http.MethodGet, path+"?"+query.Encode(), nil, &p); err != nil {
			return nil, err
		}
		if p.Items == nil {
			return nil, errors.New("the answer from Devin has no list of items")
		}
		if all = append(all, p.Items...); !p.More {
			return all, nil
		}
		query.Set("after", p.End)
	}
	return nil, fmt.Errorf("a list from Devin runs past %d pages", maxPages)
}

// call sends one request. A 429 wraps ErrNotSent, as nothing came of it, and
// so does every call in the pause that follows.
func (a *api) call(ctx context.Context, method, path string, body, reply any) error {
	key, err := a.key.Value()
	if err != nil {
		return fmt.Errorf("%w: the Devin API key cannot be read", providers.ErrRefused)
	}
	if err := a.admit(ctx); err != nil {
		return fmt.Errorf("%w: %w", providers.ErrNotSent, err)
	}
	err = a.client.Call(ctx, providers.Call{
		Method: method, URL: a.sessions + path, Body: body, Reply: reply,
		Sign:     func(req *http.Request, _ []byte) { req.Header.Set("Authorization", "Bearer "+key) },
		Answered: a.cool,
	})
	if providers.HasStatus(err, http.StatusTooManyRequests) {
		return fmt.Errorf("%w: %w", providers.ErrNotSent, errRateLimited)
	}
	return err
}

var errRateLimited = errors.New("bdx is keeping to Devin's rate limit")

func (a *api) admit(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, providers.RequestTimeout)
	defer cancel()
	if a.budget.Wait(ctx) != nil {
		return errRateLimited
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Now().Before(a.coolUntil) {
		return errRateLimited
	}
	return nil
}

// cool starts a pause after a 429: twice the last, or what Retry-After asks.
func (a *api) cool(resp *http.Response) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if resp.StatusCode != http.StatusTooManyRequests {
		a.cooling = 0
		return
	}
	asked, _ := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16) // 0 if absent
	a.cooling = min(max(2*a.cooling, minCooling), maxCooling)
	a.coolUntil = time.Now().Add(max(a.cooling, time.Duration(asked)*time.Second))
}

// sessionPath adds the prefix that paths need and answers may lack.
func sessionPath(id string) string {
	return "/devin-" + url.PathEscape(strings.TrimPrefix(id, "devin-"))
}

func unknownIfAbsent(err error) error {
	if providers.HasStatus(err, http.StatusNotFound) {
		return providers.ErrUnknownRun
	}
	return err
}
