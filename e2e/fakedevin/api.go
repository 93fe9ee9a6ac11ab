// Package fakedevin stands in for version 3 of Devin's sessions API. It is
// written from the API reference and shares no code with bdx's client. It runs
// no agent: its user decides what sessions say and how they end.
package fakedevin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// The one organization, and its service user's key.
const (
	Org = "org-example"
	Key = "cog_standin0123456789canary0123456789"
)

// pageSize is small, so that a client which reads only one page is found out.
const pageSize = 2

// Hook handles a request in the API's place, and may pass it on to serve.
type Hook func(w http.ResponseWriter, req *http.Request, serve http.Handler)

// API is a stand-in that listens on loopback.
type API struct {
	URL string

	onMessage func(*Session, string)

	mu       sync.Mutex
	sessions []*Session
	hook     Hook
}

// Start serves until the test ends. onMessage, if set, is called with each
// prompt and message before its request is answered. Without it a message
// leaves the session's state as it was, as the real one does for a while.
func Start(t testing.TB, onMessage func(s *Session, text string)) *API {
	a := &API{onMessage: onMessage}
	const base = "/v3/organizations/" + Org + "/sessions"
	mux := http.NewServeMux()
	mux.Handle("POST "+base, action(a.create))
	mux.Handle("GET "+base, action(a.list))
	mux.Handle("GET "+base+"/{id}", a.on(func(s *Session, _ *http.Request) (int, any) { return http.StatusOK, s.view() }))
	mux.Handle("DELETE "+base+"/{id}", a.on(terminate))
	mux.Handle("POST "+base+"/{id}/tags", a.on(appendTags))
	mux.Handle("POST "+base+"/{id}/messages", a.on(a.message))
	mux.Handle("GET "+base+"/{id}/messages", a.on(func(s *Session, req *http.Request) (int, any) { return paged(req, s.Messages()) }))

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		a.mu.Lock()
		hook := a.hook
		a.mu.Unlock()
		switch {
		case req.Header.Get("Authorization") != "Bearer "+Key:
			w.WriteHeader(http.StatusUnauthorized)
		case hook != nil:
			hook(w, req, mux)
		default:
			mux.ServeHTTP(w, req)
		}
	}))
	t.Cleanup(server.Close)
	a.URL = server.URL
	return a
}

// Env holds the settings that send a server's missions here.
func (a *API) Env() []string {
	return []string{
		"BDX_DISPATCH_PROVIDER=devin", "BDX_DISPATCH_DEVIN_URL=" + a.URL,
		"BDX_DISPATCH_DEVIN_ORG_ID=" + Org, "BDX_DISPATCH_DEVIN_API_KEY=" + Key,
	}
}

// Hook sets the hook for every request; nil removes it.
func (a *API) Hook(hook Hook) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.hook = hook
}

// Sessions returns every session, oldest first.
func (a *API) Sessions() []*Session {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.sessions)
}

// An action returns a request's status and body.
type action func(*http.Request) (int, any)

func (act action) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	status, body := act(req)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

// on finds the session that the path names, by its id with the prefix.
func (a *API) on(act func(*Session, *http.Request) (int, any)) action {
	return func(req *http.Request) (int, any) {
		for _, s := range a.Sessions() {
			if "devin-"+s.ID == req.PathValue("id") {
				return act(s, req)
			}
		}
		return http.StatusNotFound, nil
	}
}

func (a *API) create(req *http.Request) (int, any) {
	s := &Session{status: "running", detail: "working"}
	if !decode(req, &s.Created) || s.Created.Prompt == "" {
		return http.StatusUnprocessableEntity, nil
	}
	s.tags = slices.Clone(s.Created.Tags)
	a.mu.Lock()
	s.ID = fmt.Sprintf("%032x", len(a.sessions)+1)
	a.sessions = append(a.sessions, s)
	a.mu.Unlock()
	return a.deliver(s, s.Created.Prompt)
}

func (a *API) message(s *Session, req *http.Request) (int, any) {
	var in struct {
		Message string `json:"message"`
	}
	if !decode(req, &in) || in.Message == "" || s.view().Status == "exit" {
		return http.StatusUnprocessableEntity, nil
	}
	return a.deliver(s, in.Message)
}

func (a *API) deliver(s *Session, text string) (int, any) {
	s.add("user", text)
	if a.onMessage != nil {
		a.onMessage(s, text)
	}
	return http.StatusOK, s.view()
}

func (a *API) list(req *http.Request) (int, any) {
	wanted, found := req.URL.Query()["tags"], []view{}
	for _, s := range a.Sessions() {
		if v := s.view(); len(wanted) == 0 || slices.ContainsFunc(wanted, func(tag string) bool { return slices.Contains(v.Tags, tag) }) {
			found = append(found, v)
		}
	}
	return paged(req, found)
}

func terminate(s *Session, _ *http.Request) (int, any) {
	s.Set("exit", "")
	return http.StatusOK, s.view()
}

type tagList struct {
	Tags []string `json:"tags"`
}

func appendTags(s *Session, req *http.Request) (int, any) {
	var in tagList
	if !decode(req, &in) {
		return http.StatusUnprocessableEntity, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tags = append(s.tags, in.Tags...)
	return http.StatusOK, tagList{s.tags}
}

func paged[T any](req *http.Request, items []T) (int, any) {
	from, _ := strconv.Atoi(req.URL.Query().Get("after")) // 0 if absent
	to := min(from+pageSize, len(items))
	out := struct {
		Items       []T     `json:"items"`
		EndCursor   *string `json:"end_cursor"`
		HasNextPage bool    `json:"has_next_page"`
	}{Items: items[from:to], HasNextPage: to < len(items)}
	if out.HasNextPage {
		out.EndCursor = new(strconv.Itoa(to))
	}
	return http.StatusOK, out
}

func decode(req *http.Request, v any) bool {
	dec := json.NewDecoder(req.Body)
	dec.DisallowUnknownFields()
	return dec.Decode(v) == nil
}
