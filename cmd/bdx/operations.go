package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/sdk/client"

	"bdx/activities"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/server"
	"bdx/worker/metrics"
)

func newLog(cfg *config.Config) *slog.Logger {
	out, options := cfg.Scrubber.Writer(os.Stderr), &slog.HandlerOptions{Level: cfg.LogLevel}
	if cfg.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}

func (a *app) disk() store.Disk {
	return store.Disk{Dir: a.cfg.DataDir, ReserveMiB: a.cfg.DiskReserveMiB}
}

// wireProbes sets up /readyz and /metrics.
func (a *app) wireProbes(context.Context) error {
	a.server.Metrics = metrics.Handler(a.store, a.disk(), a.providers.Infos(), a.log)
	a.server.Checks = []server.Check{
		{Name: "database", Run: func(ctx context.Context) error {
			_, err := a.store.Read(ctx).Armed()
			return err
		}},
		{Name: "temporal", Run: func(ctx context.Context) error {
			_, err := a.temporal.CheckHealth(ctx, &client.CheckHealthRequest{})
			return err
		}},
		{Name: "disk", Run: func(context.Context) error { return a.disk().Check() }},
		{Name: "ledgers", Run: func(context.Context) error {
			if !a.server.Ready() {
				return errors.New("the linked folders have not been read")
			}
			return nil
		}},
	}
	return nil
}

// wireUpkeep logs each run, and starts retention.
func (a *app) wireUpkeep(context.Context) error {
	a.store.Observe(activities.LogRuns(a.log))
	a.services = append(a.services, a.keepPruning)
	return nil
}

// keepPruning applies retention at the start, and then every hour.
func (a *app) keepPruning(ctx context.Context) error {
	for hourly := time.Tick(time.Hour); ; {
		if err := a.prune(ctx); err != nil && ctx.Err() == nil {
			a.log.Warn("retention is behind, and will be tried again", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-hourly:
		}
	}
}

// prune deletes files first, as that makes room for the database's own deletes.
func (a *app) prune(ctx context.Context) (err error) {
	history := models.Now().Add(-a.cfg.Retention.History)
	if host := cmp.Or(a.local, a.pluginHost.Load()); host != nil {
		err = host.Prune(func(missionID string) bool {
			expired, _ := a.store.Read(ctx).Expired(missionID, history) // in doubt, it is kept
			return expired
		})
	}
	return errors.Join(err, a.store.Prune(ctx, history, models.Now().Add(-a.cfg.Retention.Audit)))
}
