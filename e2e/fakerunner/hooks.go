package fakerunner

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
)

// Endpoint names one request of the contract.
type Endpoint string

// The endpoints.
const (
	Launch    Endpoint = "launch"
	LatestRun Endpoint = "latest-run"
	Status    Endpoint = "status"
	FollowUp  Endpoint = "follow-up"
	Cancel    Endpoint = "cancel"
)

// Hook handles a well-signed request in the runner's place. It may pass the
// request to serve, which does what the runner would have done.
type Hook func(w http.ResponseWriter, req *http.Request, serve http.HandlerFunc)

// Hook sets an endpoint's hook; nil removes it.
func (r *Runner) Hook(e Endpoint, hook Hook) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hooks[e] = hook
}

// Answer is a hook that does nothing but give a fixed answer.
func Answer(status int, body string) Hook {
	return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

// HangUp is a hook that drops the connection without an answer.
func HangUp(http.ResponseWriter, *http.Request, http.HandlerFunc) { panic(http.ErrAbortHandler) }

// Moment is a point in the handling of a request.
type Moment int

// The moments at which a request can be held.
const (
	BeforeActing    Moment = iota // it has arrived, and has had no effect
	BeforeAnswering               // it has had its effect, and the client does not know
)

// Gate holds an endpoint's requests.
type Gate struct {
	// Reached is closed once a request is held.
	Reached <-chan struct{}
	// Release lets held and later requests through. It may be called again.
	Release func()
}

// Hold hooks an endpoint so that its requests wait at the given moment. A
// request whose client leaves meanwhile goes no further.
func (r *Runner) Hold(e Endpoint, at Moment) Gate {
	reached, released := make(chan struct{}), make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	r.Hook(e, func(w http.ResponseWriter, req *http.Request, serve http.HandlerFunc) {
		if at == BeforeAnswering {
			answer := httptest.NewRecorder()
			serve(answer, req)
			serve = func(w http.ResponseWriter, req *http.Request) {
				Answer(answer.Code, answer.Body.String())(w, req, nil)
			}
		}
		reach()
		select {
		case <-released:
			serve(w, req)
		case <-req.Context().Done():
		}
	})
	return Gate{Reached: reached, Release: sync.OnceFunc(func() { close(released) })}
}

func (r *Runner) route(mux *http.ServeMux, method, path string, e Endpoint, act action) {
	serve := func(w http.ResponseWriter, req *http.Request) {
		status, body := act(req)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		if body != nil {
			_ = json.NewEncoder(w).Encode(body) // the client may have gone
		}
	}
	mux.HandleFunc(method+" "+basePath+path, func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		r.calls[e]++
		hook := r.hooks[e]
		r.mu.Unlock()
		if hook == nil {
			serve(w, req)
			return
		}
		hook(w, req, serve)
	})
}
