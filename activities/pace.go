package activities

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"bdx/activities/providers"
	"bdx/models"
)

// The bounds of the time between two polls of a run.
const (
	minPoll = 250 * time.Millisecond
	maxPoll = 5 * time.Second
)

// backoff returns how long to wait when something has gone on for elapsed:
// as long again, within the bounds, less some jitter.
func backoff(elapsed time.Duration) time.Duration {
	return jitter(min(max(elapsed, minPoll), maxPoll))
}

func jitter(d time.Duration) time.Duration { return d - rand.N(d/5) }

// pacer shares a provider's request budget among its followers.
type pacer struct {
	limiter   *rate.Limiter
	followers atomic.Int64
}

func (a *Missions) pacer(p providers.Provider) *pacer {
	fresh := &pacer{limiter: rate.NewLimiter(rate.Inf, 0)}
	if budgeted, ok := p.(providers.Budgeted); ok && budgeted.RequestsPerSecond() > 0 {
		fresh.limiter = rate.NewLimiter(rate.Limit(budgeted.RequestsPerSecond()), budgeted.RequestsPerSecond())
	}
	shared, _ := a.pacers.LoadOrStore(p.Info().ID, fresh)
	return shared.(*pacer)
}

// ShareBudgets cuts each provider's request budget to this machine's share.
func (a *Missions) ShareBudgets(machines []models.Machine) {
	for _, info := range a.Providers.Infos() {
		p, _ := a.Providers.Get(info.ID)
		sharers := models.Sharers(machines, func(m models.Machine) bool { return slices.Contains(m.Hosted(), info.ID) })
		if budgeted, ok := p.(providers.Budgeted); ok && budgeted.RequestsPerSecond() > 0 {
			providers.Share(a.pacer(p).limiter, budgeted.RequestsPerSecond(), sharers)
		}
		if sharer, ok := p.(providers.BudgetSharer); ok {
			sharer.ShareBudget(sharers)
		}
	}
}

func (p *pacer) join() (leave func()) {
	p.followers.Add(1)
	return func() { p.followers.Add(-1) }
}

// interval returns the time to a run's next poll. Long runs spread out to take
// under three quarters of the budget, so that new and cancelled runs do not
// queue behind them.
func (p *pacer) interval(quiet time.Duration) time.Duration {
	spread := time.Duration(1.5 * float64(p.followers.Load()) / float64(p.limiter.Limit()) * float64(time.Second))
	return jitter(min(max(quiet, minPoll), max(maxPoll, spread)))
}
