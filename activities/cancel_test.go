package activities

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/providers"
	"bdx/models"
	"bdx/models/store"
)

// stoppable is a scripted provider whose agent succeeds unless it is cancelled.
type stoppable struct{ *scripted }

func (p stoppable) Cancel(context.Context, providers.Handle) error {
	p.report = providers.Report{Status: models.Cancelled}
	return nil
}

// The workflow starts Run again only once Cancel has returned, so a Cancel that
// waited for the adoption would wait for ever.
func TestACancelDoesNotHoldUpAnAdoption(t *testing.T) {
	for name, adoptErr := range map[string]error{"an agent started": nil, "none did": providers.ErrUnknownRun} {
		b := newBench(t)
		b.Providers = &providers.Set{}
		b.Providers.Add(stoppable{b.agent})
		b.agent.launchErr, b.agent.adoptErr = errors.New("no answer"), errors.New("cannot tell yet")
		m := b.run(b.tackle(admin, "app-1"))
		require.Equal(t, models.Launching, m.Status)
		_, err := b.Store.UpdateMission(t.Context(), m.ID, func(_ *store.Tx, m *models.Mission) error {
			m.RequestCancel(admin.Name)
			return nil
		})
		require.NoError(t, err)

		ctx, stop := context.WithTimeout(t.Context(), 30*time.Second)
		require.NoError(t, b.Cancel(ctx, m.ID), name)
		stop()
		b.agent.adoptErr = adoptErr
		assert.Equal(t, models.Cancelled, b.run(m).Status, name)
		assert.Len(t, b.agent.jobs, 1, name)
	}
}
