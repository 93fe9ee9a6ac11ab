package main

import (
	"context"

	"bdx/activities/tools"
	"bdx/worker/pagesync"
)

func (a *app) wireTools(ctx context.Context) error {
	a.store.Observe(tools.ObserveTaskMissions)
	a.worker.ServeTools(&tools.Tools{
		Store: a.store, Config: a.cfg, Ledgers: a.missions.Ledgers, Plugins: a.plugins, StartMission: a.waker.Start,
	})
	pages := &pagesync.Sync{Store: a.store, Ledgers: a.mirror.Ledgers, Loaded: a.mirror.Loaded, Log: a.log}
	a.services = append(a.services, pages.Run)
	return pages.MakePages(ctx)
}
