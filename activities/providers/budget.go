package providers

import "golang.org/x/time/rate"

// BudgetSharer is a provider that keeps a request budget of its own. In a
// cluster it is told how many machines spend that.
type BudgetSharer interface {
	ShareBudget(machines int)
}

// Share sets a limiter to one machine's part of a budget.
func Share(limiter *rate.Limiter, perSecond, machines int) {
	limiter.SetLimit(rate.Limit(perSecond) / rate.Limit(machines))
	limiter.SetBurst(max(1, perSecond/machines))
}
