package main

import (
	"context"

	"bdx/activities/plugin"
)

func (a *app) openPlugins(ctx context.Context) error {
	a.plugins = &plugin.Library{Store: a.store, Dir: a.path("plugins"), Scrubber: a.cfg.Scrubber}
	return a.plugins.Prune(ctx)
}
