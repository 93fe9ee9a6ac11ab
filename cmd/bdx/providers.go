package main

import (
	"context"
	"errors"

	"bdx/activities/providers"
	"bdx/activities/providers/devin"
	"bdx/activities/providers/local"
	"bdx/activities/providers/webhook"
)

// openProviders opens each enabled provider. One that is set up wrongly is
// inactive, and says why, but does not stop the start.
func (a *app) openProviders(ctx context.Context) error {
	ids, err := a.openLocal(ctx)
	if err != nil {
		return err
	}
	for _, id := range ids {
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
	case local.Claude, local.Codex, local.ACP:
		return a.local.Provider(id)
	case devin.ID:
		return devin.New(a.cfg.Dispatch.Devin)
	}
	return nil, &providers.InactiveError{ID: id, Code: "invalid", Reason: "this build has no such provider"}
}
