package main

import (
	"context"
	"sync"

	"bdx/activities/plugin"
	"bdx/activities/providers"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/server/mcp"
)

func (a *app) openPlugins(ctx context.Context) error {
	a.plugins = &plugin.Library{Store: a.store, Dir: a.path("plugins"), Scrubber: a.cfg.Scrubber}
	a.providers.Plugin = a.pluginProvider(ctx)
	return nil
}

func (a *app) wirePlugins(ctx context.Context) error {
	tools := mcp.Tools{Commands: a.commands, Log: a.log}
	a.worker.ServePlugins(&plugin.Commands{Library: a.plugins, TimeLimit: plugin.TimeLimit, Call: tools.Call})
	a.chat.Extra = a.chat.PluginCommands
	a.commands.PluginProviders = func() []models.ProviderInfo { return a.describePluginProviders(ctx) }
	a.services = append(a.services, func(ctx context.Context) error { a.plugins.KeepTidy(ctx, a.log); return nil })
	return nil
}

// pluginProvider returns what finds a plugin's provider. If no local agent is
// enabled, the first to be asked for readies this machine.
func (a *app) pluginProvider(ctx context.Context) func(id string) (providers.Provider, bool) {
	host, known := a.local, map[string]providers.Provider{}
	var mu sync.Mutex
	a.onShutdown = append(a.onShutdown, func() {
		mu.Lock()
		defer mu.Unlock()
		if host != a.local {
			host.Close()
		}
	})
	return func(id string) (providers.Provider, bool) {
		mu.Lock()
		defer mu.Unlock()
		if host == nil {
			var err error
			if host, err = a.openHost(ctx); err != nil {
				a.log.Error("this machine cannot run a plugin's agent", "error", err)
				return nil, false
			}
			a.pluginHost.Store(host)
		}
		if known[id] == nil {
			known[id] = host.Plugin(id, func() (config.ACPAgent, string, error) { return a.plugins.Agent(context.WithoutCancel(ctx), id) })
		}
		return known[id], true
	}
}

func (a *app) describePluginProviders(ctx context.Context) (infos []models.ProviderInfo) {
	installed, err := a.store.Read(ctx).Plugins()
	if err != nil {
		a.log.Error("the plugins' providers cannot be listed", "error", err)
	}
	for _, offer := range installed.Offered(models.ArtifactProvider) {
		if p, ok := a.providers.Get(offer.ProviderID()); ok {
			info := providers.Describe(p)
			info.Label = offer.Title() + " (plugin)"
			infos = append(infos, info)
		}
	}
	return infos
}

// inboundChanges returns a channel that closes at the next change to a secret or
// a plugin, either of which can call for Discord's commands to be registered.
func (a *app) inboundChanges(ctx context.Context) <-chan struct{} {
	secrets, either := a.vault.Changed(), make(chan struct{})
	plugins, stop := a.store.Subscribe(store.TopicPlugins)
	go func() {
		defer close(either)
		defer stop()
		select {
		case <-secrets:
		case <-plugins:
		case <-ctx.Done():
		}
	}()
	return either
}
