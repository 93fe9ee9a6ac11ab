// Package embedded runs a real Temporal server, and its Web UI, inside this
// process. It is slow to link, so only cmd/bdx imports it.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"

	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/testing/freeport"
	"go.temporal.io/server/temporal"
	"google.golang.org/grpc"
)

// Options configure [Start].
type Options struct {
	// Dir holds the server's files. The caller keeps other processes out of it.
	Dir string
	// Listen is a loopback host:port. Port 0 picks a free one.
	Listen string
	// Token is the bearer token that every client must send.
	Token string
	// SearchAttributes names at most ten keyword attributes. Changing the set
	// starts a new database, like changing Temporal's version.
	SearchAttributes []string
	// Log receives the server's errors; nil means slog's default.
	Log *slog.Logger
}

// Server is a running Temporal server.
type Server struct {
	address netip.AddrPort
	stop    func() error
}

// Start returns once the server accepts connections; ctx does not bound its
// life. A database that this build cannot use is set aside for an empty one.
func Start(ctx context.Context, opts Options) (*Server, error) {
	if opts.Token == "" {
		return nil, errors.New("the embedded Temporal needs a token")
	}
	if opts.Log == nil {
		opts.Log = slog.Default()
	}
	address, err := frontendAddress(opts.Listen)
	if err != nil {
		return nil, err
	}
	database, err := prepareDatabase(opts)
	if err != nil {
		return nil, fmt.Errorf("prepare Temporal's database in %s: %w", opts.Dir, err)
	}
	internode, err := newInternodeTLS()
	if err != nil {
		return nil, fmt.Errorf("make Temporal's internal certificate: %w", err)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	cfg, hosts := topology(address, database)
	log := &logger{to: opts.Log}
	running, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	server, err := temporal.NewServer(
		temporal.WithConfig(cfg),
		temporal.ForServices(services),
		temporal.WithStaticHosts(hosts),
		temporal.WithDynamicConfigClient(tuning),
		temporal.WithLogger(log),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithAuthorizer(authorization.NewDefaultAuthorizer()),
		temporal.WithClaimMapper(func(*config.Config) authorization.ClaimMapper { return bearerToken(opts.Token) }),
		temporal.WithTLSConfigFactory(internode),
		temporal.WithChainedFrontendGrpcInterceptors(endWith(running)),
	)
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		endRequests()
		return nil, fmt.Errorf("start Temporal (bdx recovers if %s is deleted): %w", opts.Dir, err)
	}
	return &Server{address: address, stop: sync.OnceValue(func() error {
		log.stopping.Store(true)
		endRequests()
		return server.Stop()
	})}, nil
}

// Address is the host:port that clients dial.
func (s *Server) Address() string { return s.address.String() }

// Stop shuts the server down. Calling it again does nothing.
func (s *Server) Stop() error { return s.stop() }

// endWith cancels requests when running ends. Otherwise stopping waits a second
// for the long polls of Temporal's own worker.
func endWith(running context.Context) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(running, cancel)()
		return handle(ctx, req)
	}
}

// frontendAddress resolves listen and tries it out, because Temporal answers a
// busy port by ending the process.
func frontendAddress(listen string) (netip.AddrPort, error) {
	addr, err := net.ResolveTCPAddr("tcp", listen)
	if err != nil || !addr.IP.IsLoopback() {
		return netip.AddrPort{}, fmt.Errorf("the embedded Temporal listens only on loopback, not on %q; set BDX_TEMPORAL_LISTEN to an address such as 127.0.0.1:7233", listen)
	}
	if addr.Port == 0 {
		addr.Port = freeport.MustGetFreePort()
	}
	trial, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("the embedded Temporal cannot use its port (%w); stop the program that has it, or set BDX_TEMPORAL_LISTEN to another", err)
	}
	return netip.AddrPortFrom(addr.AddrPort().Addr().Unmap(), addr.AddrPort().Port()), trial.Close()
}
