package main

import (
	"context"

	"bdx/activities/ledger"
	"bdx/activities/tools"
	"bdx/models"
	"bdx/worker/pagesync"
)

func (a *app) wireTools(ctx context.Context) error {
	a.store.Observe(tools.ObserveTaskMissions)
	a.worker.ServeTools(&tools.Tools{
		Store: a.store, Config: a.cfg, Ledgers: a.missions.Ledgers, Ledger: a.ledgerIn, Plugins: a.plugins, StartMission: a.waker.Start,
	})
	pages := &pagesync.Sync{Store: a.store, Ledger: a.ledgerIn, Hosts: a.terminals.Hosts, Loaded: a.mirror.Loaded, Log: a.log}
	a.services = append(a.services, pages.Run)
	return pages.MakePages(ctx)
}

func (a *app) ledgerIn(folder models.Folder) ledger.Ledger {
	if folder.Host != "" {
		return a.terminals.Ledger(folder)
	}
	return a.mirror.Ledgers.At(folder.Path)
}
