package main

import (
	"context"
	"errors"

	"bdx/activities/providers"
	"bdx/activities/providers/devin"
	"bdx/activities/providers/webhook"
)

// openProviders opens each configured provider. One that is set up wrongly is
// inactive, and says why, but does not stop the start.
func (a *app) openProviders(context.Context) error {
	for _, id := range a.cfg.Dispatch.Provider {
		if id == "none" {
			continue
		}
		p, err := a.openProvider(id)
		if inactive, ok := errors.AsType[*providers.InactiveError](err); ok {
			a.log.Warn(inactive.Error())
			a.providers.AddInactive(inactive)
			continue
		}
		if err != nil {
			return err
		}
		a.providers.Add(p)
	}
	return nil
}

func (a *app) openProvider(id string) (providers.Provider, error) {
	switch id {
	case webhook.ID:
		return webhook.New(a.cfg.Dispatch.Webhook)
	case devin.ID:
		return devin.New(a.cfg.Dispatch.Devin)
	}
	return nil, &providers.InactiveError{ID: id, Code: "invalid", Reason: "this build has no such provider"}
}
