package activities

import (
	"context"
	"errors"
	"fmt"

	"bdx/activities/providers"
	"bdx/models/store"
)

// startUnlessAbandoned gives up a local launch when its mission is cancelled or
// the worker stops. Its clone and setup can take minutes and, unlike a request
// to another machine, can be cut short with no doubt about the outcome.
func (a *Missions) startUnlessAbandoned(ctx context.Context, p providers.Provider, job providers.Job) (providers.Handle, error) {
	if !p.Info().Local {
		return start(ctx, p, job)
	}
	ctx, stop := a.untilAbandoned(ctx, job.MissionID)
	defer stop()
	handle, err := start(ctx, p, job)
	if ctx.Err() != nil && errors.Is(err, providers.ErrRefused) {
		err = fmt.Errorf("%w: %w", providers.ErrNotSent, context.Cause(ctx))
	}
	return handle, err
}

func (a *Missions) untilAbandoned(ctx context.Context, id string) (_ context.Context, stop func()) {
	ctx, abandon := context.WithCancelCause(ctx)
	go func() {
		changed, unsubscribe := a.Store.Subscribe(store.MissionTopic(id))
		defer unsubscribe()
		for {
			if m, err := a.Store.Read(ctx).Mission(id); err == nil && m.CancelRequested {
				abandon(errors.New("the mission was cancelled"))
			}
			select {
			case <-changed:
			case <-a.drivers.draining():
				abandon(errors.New("bdx stopped while it prepared the checkout"))
				return
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, func() { abandon(nil) }
}
