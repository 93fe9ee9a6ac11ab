// Package inbound is how outside services reach bdx: signed requests to a
// listener of its own, and connections that bdx opens to them. A sender is a
// set of [Hook] and [Connection] values; the sub-packages make them.
package inbound

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"bdx/config"
	"bdx/server/api"
	"bdx/server/command"
)

// steady is how long a connection must last for its loss to be no failure.
const steady = 30 * time.Second

// Connection is something kept going for as long as it is configured.
type Connection struct {
	Name string
	// Key returns what the connection depends on, such as its token. It runs
	// while that is not "", and starts afresh when it changes.
	Key func() string
	// Run works until ctx ends, and calls up once it is working. It is run again
	// after a pause if it fails, unless with a [backoff.Permanent] error.
	Run func(ctx context.Context, key string, up func()) error
	// InstallURL, if set, is asked once Run has called up.
	InstallURL func() string
}

// Server runs the listener and the connections. Set its fields before Run.
type Server struct {
	Config      config.Inbound
	Commands    *command.Service
	Hooks       []Hook
	Connections []Connection
	// Serve serves HTTP until its context ends.
	Serve func(context.Context, net.Listener, http.Handler, *slog.Logger) error
	Log   *slog.Logger

	states sync.Map // a connection's name to its api.InboundState
}

// Run returns when ctx ends. Each time a channel from changes closes, it starts
// and stops what the secrets now call for. No sender's failure stops bdx.
func (s *Server) Run(ctx context.Context, changes func() <-chan struct{}) {
	connections := s.all()
	keys, stops := make([]string, len(connections)), make([]func(), len(connections))
	for {
		changed := changes()
		for i, c := range connections {
			key := ""
			if ctx.Err() == nil {
				key = c.Key()
			}
			if key == keys[i] {
				continue
			}
			if keys[i] != "" {
				stops[i]()
			}
			if keys[i] = key; key != "" {
				stops[i] = s.start(ctx, c, key)
			}
		}
		if ctx.Err() != nil && strings.Join(keys, "") == "" {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// Status says how the routes, the listener and each connection stand.
func (s *Server) Status() api.Inbound {
	status := api.Inbound{Listen: s.Config.Listen}
	for _, hook := range s.Hooks {
		status.Routes = append(status.Routes, api.InboundRoute{Path: hook.Path, HasSecret: hook.Secret() != ""})
	}
	for _, c := range s.all() {
		state, _ := s.states.LoadOrStore(c.Name, api.InboundState{Name: c.Name, State: "off"})
		status.Connections = append(status.Connections, state.(api.InboundState))
	}
	return status
}

func (s *Server) all() []Connection {
	return append([]Connection{{Name: "Listener", Key: s.address, Run: s.listen}}, s.Connections...)
}

// address returns where to listen, or "" while no route has a secret.
func (s *Server) address() string {
	if slices.ContainsFunc(s.Hooks, func(h Hook) bool { return h.Secret() != "" }) {
		return s.Config.Listen
	}
	return ""
}

func (s *Server) listen(ctx context.Context, address string, up func()) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; stop what is using the address, or choose another with BDX_INBOUND_LISTEN", err)
	}
	up()
	return s.Serve(ctx, listener, s.Handler(), s.Log)
}

// start keeps c going until stop is called, which waits for it.
func (s *Server) start(ctx context.Context, c Connection, key string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	report := func(state, problem string) {
		now := api.InboundState{Name: c.Name, State: state, Problem: problem}
		if state == "on" && c.InstallURL != nil {
			now.InstallURL = c.InstallURL()
		}
		s.states.Store(c.Name, now)
		s.Commands.InboundChanged(ctx)
	}
	report("starting", "")
	pauses := backoff.NewExponentialBackOff()
	attempt := func() error {
		began := time.Now()
		err := c.Run(ctx, key, func() { report("on", "") })
		if time.Since(began) > steady {
			pauses.Reset()
		}
		if err != nil && ctx.Err() == nil {
			s.Log.Warn(c.Name+" is down", "error", err)
			report("down", s.Commands.Scrubber.Clean(err.Error(), 300))
		}
		return err
	}
	var running sync.WaitGroup
	running.Go(func() {
		_, _ = backoff.Retry(ctx, func() (any, error) { return nil, attempt() }, // which reports its own errors
			backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	})
	return func() {
		cancel()
		running.Wait()
		report("off", "")
	}
}
