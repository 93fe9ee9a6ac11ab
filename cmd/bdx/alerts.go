package main

import (
	"context"
	_ "time/tzdata" // the digest's time zone, on machines that have no list of them

	"bdx/activities"
	"bdx/config"
)

func (a *app) openVault(context.Context) (err error) {
	a.vault, err = config.OpenVault(a.cfg)
	return err
}

func (a *app) wireAlerts(ctx context.Context) error {
	a.alerts = &activities.Alerts{Store: a.store, Config: a.cfg, Vault: a.vault, Origin: a.commands.Origin, Log: a.log}
	a.store.Observe(a.alerts.Observe)
	a.worker.ServeAlerts(a.alerts)
	a.services = append(a.services,
		a.alone("alert log", func(ctx context.Context) error { a.alerts.KeepLog(ctx, a.path("alerts.jsonl")); return nil }),
		a.alone("digest", func(ctx context.Context) error { a.worker.KeepDigestSchedule(ctx); return nil }),
	)
	return a.alerts.AdoptConfiguredWebhook(ctx)
}
