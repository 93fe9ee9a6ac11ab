package activities

import (
	"context"
	"errors"
	"math"
	"time"

	"bdx/activities/providers"
	"bdx/models"
	"bdx/models/store"
)

// budgetEvery bounds how long a run with a budget is streamed without a look
// at what it has spent.
const budgetEvery = 15 * time.Second

// BudgetGate holds a run while one of its budgets is spent, or is all reserved
// by the runs at work.
func (a *Missions) BudgetGate(r store.Reader, m *models.Mission) (*Hold, error) {
	allowances, err := a.allowances(r, m)
	if err != nil {
		return nil, err
	}
	for _, allowance := range allowances {
		if reason := allowance.Exhausted(); reason != "" {
			hold := &Hold{Attention: models.AttentionBudget, Reason: reason}
			if allowance.Day != "" {
				hold.Until = models.Midnight(1)
			}
			return hold, nil
		}
	}
	if usd, capped := a.costCap(m, allowances); capped && usd <= 0 {
		return &Hold{Reason: "waiting to see what other runs leave of the budget"}, nil
	}
	return nil, nil
}

// allowances returns none under `bdx runner`, whose caller keeps the budgets.
func (a *Missions) allowances(r store.Reader, m *models.Mission) ([]models.Allowance, error) {
	if a.Budgets == nil {
		return nil, nil
	}
	return r.Allowances(a.Budgets, m.Record)
}

// costCap returns what the next attempt may spend, if its agent can be held to
// that. Of a shared budget it gets a part that no other run has, so that
// parallel runs cannot each spend the whole.
func (a *Missions) costCap(m *models.Mission, allowances []models.Allowance) (usd float64, capped bool) {
	usd = math.Inf(1)
	for _, allowance := range allowances {
		if allowance.Limit.USD == 0 || !a.Provider(m).Info().CapsCost {
			continue
		}
		usd, capped = min(usd, allowance.MoneyLeft()-allowance.Spent.Reserved), true
		if allowance.Shared() {
			usd = min(usd, max(allowance.Limit.USD/float64(a.Budgets.Agents.Max), smallestShare))
		}
	}
	if !capped {
		return 0, false
	}
	return models.RoundUSD(usd), true
}

// smallestShare keeps a small budget from being cut finer than a model's turn.
const smallestShare = 1.0 // dollars

// reserve readies the run's accounts for a new attempt.
func (a *Missions) reserve(r store.Reader, m *models.Mission) error {
	allowances, err := a.allowances(r, m)
	usd, _ := a.costCap(m, allowances)
	m.Run.OpenAccounts(usd)
	return err
}

// meter counts what a live run reports, and stops its agent once a budget is
// spent. If the agent cannot be stopped, the report is made to say so.
func (f *follower) meter(ctx context.Context, report *providers.Report) error {
	if report.Usage.Beyond(f.m.Run.Counted) != (models.Usage{}) {
		count := func(_ *store.Tx, m *models.Mission) error { m.Count(report.Usage); return nil }
		if err := f.write(ctx, count); err != nil {
			return err
		}
	} else if !f.budgeted && time.Since(f.meteredAt) < time.Minute {
		return nil // most runs have no budget, and their polls stay off the database
	}
	allowances, err := f.allowances(f.Store.Read(ctx), f.m)
	f.budgeted, f.meteredAt = len(allowances) > 0, time.Now()
	for _, allowance := range allowances {
		if reason := allowance.Exhausted(); reason != "" && err == nil {
			return f.stopFor(ctx, reason, report)
		}
	}
	return err
}

func (f *follower) stopFor(ctx context.Context, reason string, report *providers.Report) error {
	park := func(_ *store.Tx, m *models.Mission) error { m.Run.Parking = true; return nil }
	if err := f.write(ctx, park); err != nil || !f.m.Run.Parking {
		return err
	}
	err := providers.ErrUnsupported
	if canceller, ok := f.provider.(providers.Canceller); ok {
		err = canceller.Cancel(ctx, handleOf(f.m))
	}
	if err != nil && !errors.Is(err, providers.ErrUnknownRun) {
		report.Stalled = "bdx cannot stop the agent (" + err.Error() + "), though " + reason
	}
	return ctx.Err()
}

// stoppedForBudget reports whether a run that has stopped short goes back to
// the queue, where BudgetGate decides whether it waits or goes on.
func stoppedForBudget(m *models.Mission, reported models.Status) bool {
	return !m.CancelRequested && (m.Run.Parking && reported == models.Cancelled || reported == models.Failed && (m.Run.Parking || m.Run.MetCap()))
}
