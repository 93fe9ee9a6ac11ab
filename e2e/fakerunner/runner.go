// Package fakerunner is a webhook runner for tests and benchmarks. It follows
// version 1 of the runner contract and shares no code with bdx's client, so
// that each checks the other. It runs no agent: its user decides how runs end.
package fakerunner

import (
	"cmp"
	"net/http"
	"slices"
	"sync"

	"bdx/e2e/loopback"
)

// DefaultSecret is the shared secret unless Options gives another.
const DefaultSecret = "fake-runner-secret-0123456789abcdef"

// basePath makes a client prove that it signs the base URL's prefix.
const basePath = "/runner/v1"

// Options says what kind of runner to be.
type Options struct {
	Secret     string
	NoCancel   bool // answer 404 to a cancel
	NoFollowUp bool // answer 404 to a follow-up
	NoRunID    bool // leave run_id out of a launch's answer
	// OnRun is called for each new run, before its request is answered.
	OnRun func(*Run)
}

// Runner is a runner that listens on loopback.
type Runner struct {
	*loopback.Server
	URL    string
	Secret string

	opts Options

	mu       sync.Mutex
	runs     []*Run
	agents   map[string][]*Run
	hooks    map[Endpoint]Hook
	calls    map[Endpoint]int
	rejected int
}

// Start starts a runner on a free port.
func Start(opts Options) *Runner {
	r := &Runner{
		Secret: cmp.Or(opts.Secret, DefaultSecret),
		opts:   opts,
		agents: map[string][]*Run{},
		hooks:  map[Endpoint]Hook{},
		calls:  map[Endpoint]int{},
	}
	mux := http.NewServeMux()
	r.route(mux, "POST", "/agents", Launch, r.launch)
	r.route(mux, "GET", "/agents/{agent}/latest-run", LatestRun, r.latestRun)
	r.route(mux, "GET", "/agents/{agent}/runs/{run}", Status, r.status)
	r.route(mux, "POST", "/agents/{agent}/runs", FollowUp, r.followUp)
	r.route(mux, "POST", "/agents/{agent}/runs/{run}/cancel", Cancel, r.cancel)
	r.Server = loopback.Serve(r.verified(mux))
	r.URL = r.Origin() + basePath
	return r
}

// Runs returns every run that was ever started, oldest first.
func (r *Runner) Runs() []*Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.runs)
}

// Calls counts the well-signed requests that an endpoint has had.
func (r *Runner) Calls(e Endpoint) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.calls[e]
}

// Rejected counts the requests whose headers or signature were wrong.
func (r *Runner) Rejected() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.rejected
}

// Forget makes the runner answer 404 for all its agents so far, as one does
// after losing its state. Runs still lists their runs.
func (r *Runner) Forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.agents)
}
