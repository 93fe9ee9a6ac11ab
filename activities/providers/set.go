package providers

import (
	"context"
	"fmt"

	"bdx/models"
)

// Set is the configured providers, the default first.
type Set struct {
	// Plugin, if set, finds the providers that plugins add, which Infos leaves out.
	Plugin func(id string) (Provider, bool)

	infos  []models.ProviderInfo
	active map[string]Provider
}

// Add puts an active provider in the set.
func (s *Set) Add(p Provider) {
	info := Describe(p)
	if s.active == nil {
		s.active = map[string]Provider{}
	}
	s.active[info.ID] = p
	s.infos = append(s.infos, info)
}

// AddInactive records a provider that was asked for but cannot be used.
func (s *Set) AddInactive(why *InactiveError) {
	s.infos = append(s.infos, models.ProviderInfo{ID: why.ID, Label: why.ID, Error: why.Code, Reason: why.Reason})
}

// Get returns the active provider with the given id.
func (s *Set) Get(id string) (Provider, bool) {
	if s.Plugin != nil && models.IsPluginProvider(id) {
		return s.Plugin(id)
	}
	p, ok := s.active[id]
	return p, ok
}

// Infos describes every provider in the set, active or not.
func (s *Set) Infos() []models.ProviderInfo { return s.infos }

// LiveEvents reports whether a provider has live events, as far as is known by now.
func (s *Set) LiveEvents(id string) bool {
	p, ok := s.Get(id)
	return ok && Describe(p).Capabilities.LiveEvents
}

// Describe returns p's Info with the capabilities that its methods give it.
func Describe(p Provider) models.ProviderInfo {
	info := p.Info()
	_, info.Capabilities.LiveEvents = p.(Streamer)
	if negotiator, ok := p.(Negotiator); ok {
		info.Capabilities.LiveEvents = negotiator.OffersEvents()
	}
	_, info.Capabilities.FollowUp = p.(FollowUpper)
	_, info.Capabilities.Cancel = p.(Canceller)
	return info
}

// InactiveError is what a provider's constructor returns when its
// configuration is missing or wrong. It does not stop the server.
type InactiveError struct {
	ID     string
	Code   string // for scripts, such as "webhook_url_invalid"
	Reason string // the cause and the fix
}

func (e *InactiveError) Error() string { return "provider " + e.ID + " is inactive: " + e.Reason }

// Missing stands in for a provider that is no longer configured. It fails as
// an unreachable one does, so its missions wait a while for it and then end.
type Missing string

// Info implements Provider.
func (id Missing) Info() models.ProviderInfo { return models.ProviderInfo{ID: string(id)} }

// Launch implements Provider.
func (id Missing) Launch(context.Context, Job) (Handle, error) { return Handle{}, id.err() }

// FollowUp implements FollowUpper.
func (id Missing) FollowUp(context.Context, Job) (Handle, error) { return Handle{}, id.err() }

// Status implements Provider.
func (id Missing) Status(context.Context, Handle) (Report, error) { return Report{}, id.err() }

func (id Missing) err() error { return fmt.Errorf("%w: %s is no longer configured", ErrNotSent, id) }
