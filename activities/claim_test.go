package activities

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/providers"
	"bdx/config"
	"bdx/e2e/pgtest"
	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
)

// slowHosted is a hosted provider whose launches wait to be answered.
type slowHosted struct{ sent, answer chan struct{} }

func (slowHosted) Info() models.ProviderInfo { return models.ProviderInfo{ID: "hosted"} }

func (slowHosted) RequestsPerSecond() int { return 10 }

func (p slowHosted) Launch(context.Context, providers.Job) (providers.Handle, error) {
	p.sent <- struct{}{}
	<-p.answer
	return providers.Handle{AgentID: "agent", RunID: "run"}, nil
}

func (slowHosted) Status(context.Context, providers.Handle) (providers.Report, error) {
	return providers.Report{Status: models.Succeeded}, nil
}

// twoMachines returns a queued mission, and two processes that could launch it.
func twoMachines(t *testing.T) (a, b *Missions, p slowHosted, m *models.Mission) {
	database := pgtest.Database(t)
	p = slowHosted{sent: make(chan struct{}, 2), answer: make(chan struct{})}
	join := func(name string) *Missions {
		on := &Missions{
			Store: storetest.Join(t, database, name), Providers: &providers.Set{}, Scrubber: config.NewScrubber(),
			Limits: config.Dispatch{LaunchPatience: time.Hour, LostAfter: time.Hour}, Log: slog.New(slog.DiscardHandler),
		}
		on.Providers.Add(p)
		require.NoError(t, on.Store.Join(t.Context(), models.Machine{Providers: on.Providers.Infos()}, time.Hour))
		return on
	}
	a, b = join("a"), join("b")
	storetest.Seed(t, a.Store, app)
	m = models.NewMission(admin, app.ID, "hosted", models.Request{Operation: models.OpFile, Notes: "A thing", IdempotencyKey: "key"})
	require.NoError(t, a.Store.Write(t.Context(), func(tx *store.Tx) error { return tx.CreateMission(m) }))
	return a, b, p, m
}

func TestALiveProcessKeepsItsClaim(t *testing.T) {
	a, b, p, m := twoMachines(t)
	require.NoError(t, a.Launch(t.Context(), m.ID))
	<-p.sent
	require.NoError(t, a.DropIdleClaims(t.Context()))

	brief, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, _, err := b.begin(brief, m)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	close(p.answer)
	m, _, err = b.begin(t.Context(), m)
	require.NoError(t, err)
	assert.Equal(t, models.Launched, m.Status)
	assert.Empty(t, p.sent)
}

func TestAClaimThatNobodyCarriesOutIsSettled(t *testing.T) {
	for name, letGo := range map[string]func(*Missions, context.Context) error{
		"its process has gone":    func(a *Missions, ctx context.Context) error { return a.Store.Leave(ctx) },
		"its process let it fall": (*Missions).DropIdleClaims,
	} {
		t.Run(name, func(t *testing.T) {
			a, b, p, m := twoMachines(t)
			m, err := a.update(t.Context(), m, func(tx *store.Tx, m *models.Mission) error {
				_, _, err := a.claim(tx, m)
				return err
			})
			require.NoError(t, err)
			time.AfterFunc(50*time.Millisecond, func() { assert.NoError(t, letGo(a, t.Context())) })
			m, _, err = b.begin(t.Context(), m)
			require.NoError(t, err)
			assert.Contains(t, m.ErrorMessage, "launch outcome unknown")
			assert.Empty(t, p.sent)
		})
	}
}

func TestMachinesShareARequestBudget(t *testing.T) {
	a, _, p, _ := twoMachines(t)
	machines, err := a.Store.Read(t.Context()).Machines()
	require.NoError(t, err)
	a.ShareBudgets(machines)
	assert.EqualValues(t, 5, a.pacer(p).limiter.Limit())
}
