package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// shutdownGrace is how long open connections get to close.
const shutdownGrace = 5 * time.Second

func (a *app) listen(context.Context) (err error) {
	if a.listener, err = net.Listen("tcp", a.cfg.Listen); err != nil {
		return fmt.Errorf("%w; stop what is using the address, or choose another with BDX_LISTEN or --listen", err)
	}
	return nil
}

func (a *app) serveHTTP(ctx context.Context) error {
	if a.workerOnly {
		fmt.Fprintf(a.out, "bdx is working as machine %s, with probes on http://%s (data in %s)\n", a.store.Machine(), a.listener.Addr(), a.cfg.DataDir)
		return a.serveUntil(ctx, a.listener, a.server.Probes(), a.log)
	}
	fmt.Fprintf(a.out, "bdx is serving on http://%s (data in %s)\n", a.listener.Addr(), a.cfg.DataDir)
	return a.serveUntil(ctx, a.listener, a.server.Handler(), a.log)
}

// serveUntil serves HTTP until ctx ends, which also ends the open streams.
func (a *app) serveUntil(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	srv := &http.Server{
		Handler:           a.requests.track(handler),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if srv.Shutdown(grace) != nil {
		return srv.Close()
	}
	return nil
}
