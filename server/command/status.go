package command

import (
	"context"
	"slices"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

// Status reports the service's health, and whether the caller can dispatch. It
// answers even when the database does not, and says so.
func (s *Service) Status(ctx context.Context, by models.Caller) (api.Status, error) {
	if err := by.Require(models.RoleReader); err != nil {
		return api.Status{}, err
	}
	r := s.Store.Read(ctx)
	armed, armedErr := r.Armed()
	live, liveErr := r.CountMissions(store.MissionFilter{Live: true})
	dolt, doltErr := r.DoltHealth()

	d := api.DispatchStatus{
		Armed:         armed,
		KeyConfigured: slices.ContainsFunc(s.offered(), models.ProviderInfo.Active),
		Providers:     s.providers(),
	}
	d.Enabled = d.Armed && d.KeyConfigured
	d.ViewerCanLaunch = d.Enabled && by.Role >= models.RoleMember
	if s.LiveEvents != nil {
		for i, p := range d.Providers {
			d.Providers[i].Capabilities.LiveEvents = p.Capabilities.LiveEvents || s.LiveEvents(p.ID)
		}
	}
	if len(d.Providers) > 0 {
		first := d.Providers[0]
		d.Provider, d.ProviderError = first.ID, first.Error
		if first.Active() {
			d.Capabilities = &first.Capabilities
		}
	}
	return api.Status{
		Mode:     "server",
		Dolt:     dolt,
		StateDB:  api.StateDB{OK: armedErr == nil && liveErr == nil && doltErr == nil},
		Agents:   api.Agents{Active: live > 0, Count: live},
		Dispatch: d,
	}, nil
}
