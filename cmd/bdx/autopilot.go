package main

import (
	"context"

	"bdx/activities/autopilot"
)

func (a *app) wireAutopilots(ctx context.Context) error {
	life, end := context.WithCancel(ctx)
	pilots := &autopilot.Autopilots{Missions: a.missions, Commands: a.commands, Hosts: a.codeHosts, Config: a.cfg, Life: life}
	if a.local != nil {
		pilots.Workshop = a.local
	}
	a.alerts.Quiet = pilots.Quiet
	a.worker.ServeAutopilots(pilots)
	a.onShutdown = append(a.onShutdown, pilots.Drain, end)
	return nil
}
