package main

import (
	"context"

	"bdx/activities"
)

func (a *app) wireAutopilots(ctx context.Context) error {
	life, end := context.WithCancel(ctx)
	pilots := &activities.Autopilots{Missions: a.missions, Commands: a.commands, Config: a.cfg, Life: life}
	if a.local != nil {
		pilots.Workshop = a.local
	}
	a.missions.Budgets, a.commands.Config, a.alerts.Quiet = a.cfg, a.cfg, pilots.Quiet
	a.worker.ServeAutopilots(pilots)
	a.onShutdown = append(a.onShutdown, pilots.Drain, end)
	return nil
}
