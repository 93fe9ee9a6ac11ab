package main

import (
	"bufio"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"sync"
	"time"

	"bdx/models"
	"bdx/server/api"
)

// drainGrace is how long the requests in progress get to finish after a signal.
const drainGrace = 20 * time.Second

// requests lets what is being answered finish before anything that it needs,
// such as the worker, is stopped.
type requests struct {
	// Each request holds a read lock. The drain takes the write lock for good,
	// which also turns away whatever comes while it waits.
	open sync.RWMutex
}

// drainAt returns a context that ends after signal, once no request is in
// progress or drainGrace is spent.
func (r *requests) drainAt(signal context.Context) context.Context {
	ctx, drained := context.WithCancel(context.WithoutCancel(signal))
	context.AfterFunc(signal, func() {
		time.AfterFunc(drainGrace, drained)
		r.open.Lock()
		drained()
	})
	return ctx
}

// track makes the drain wait for next's requests, other than streams and
// sockets. During the drain it answers 503, to probes too.
func (r *requests) track(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !r.open.TryRLock() {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Connection", "close")
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusServiceUnavailable)
			_ = json.NewEncoder(w).Encode(api.ErrorEnvelope{Error: &models.Error{Code: models.Unavailable, Message: "bdx is stopping; try again"}})
			return
		}
		release := sync.OnceFunc(r.open.RUnlock)
		defer release()
		next.ServeHTTP(untilStreaming{w, release}, req)
	})
}

// untilStreaming calls release when its response turns out to be a stream or a socket.
type untilStreaming struct {
	http.ResponseWriter
	release func()
}

func (w untilStreaming) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w untilStreaming) Flush() {
	w.release()
	_ = http.NewResponseController(w.ResponseWriter).Flush() // the next write reports it
}

func (w untilStreaming) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	w.release()
	return http.NewResponseController(w.ResponseWriter).Hijack()
}
