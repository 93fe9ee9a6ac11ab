// Package command is what callers can ask of bdx. The API, the pages, chat and
// MCP all act through it, so authorization and policy are written here, once.
// A command validates, authorizes, commits a row and wakes a workflow; it
// never does the work.
package command

import (
	"context"
	"sync/atomic"

	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
	"bdx/server/auth"
)

// Workflows is the way to the worker.
type Workflows interface {
	// Start and Signal wake a mission's workflow after its rows are committed.
	// They return at once, and a reconciler makes up for any that fail.
	Start(m models.Record)
	Signal(m models.Record, name string)
	// Call runs a short workflow to its end.
	Call(ctx context.Context, workflow string, in, out any) error
}

// Service carries out commands. Each method refuses a caller who lacks the
// right, and its *models.Error failures are safe to show.
type Service struct {
	Store     *store.Store
	Disk      store.Disk
	Workflows Workflows
	Config    *config.Config
	// Providers are the configured providers, the default first.
	Providers []models.ProviderInfo
	// PluginProviders, if set, returns those that enabled plugins add.
	PluginProviders func() []models.ProviderInfo
	// LiveEvents, if set, has the latest word on that ability of a provider.
	LiveEvents func(providerID string) bool
	Maps       models.ConfiguredMaps
	Scrubber   *config.Scrubber
	Vault      *config.Vault
	// Origin is the address at which people reach bdx, with no slash at the end.
	Origin string
	// InboundStatus reports on the inbound listener and connections.
	InboundStatus  func() api.Inbound
	TerminalAccess models.Terminals

	cluster    func() []models.Machine // nil outside one
	throttle   auth.Throttle
	latestRead atomic.Pointer[eventRead]
}
