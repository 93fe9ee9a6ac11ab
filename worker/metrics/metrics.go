// Package metrics reports to Prometheus. Counters and histograms cover what
// this process committed; gauges read the store, and so the whole installation.
// No label names a project, an issue or a person, so their number is bounded.
package metrics

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"bdx/models"
	"bdx/models/store"
)

// seconds reaches from a warm launch to a night's wait for an approval.
var seconds = []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 15, 60, 300, 1800, 7200, 43200}

// Handler counts the store's runs from now on, and returns what serves the
// metrics. The given providers' series start at zero, so that the first
// failure shows as an increase.
func Handler(s *store.Store, disk store.Disk, providers []models.ProviderInfo, log *slog.Logger) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(state{s, disk}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	r := newRuns(promauto.With(registry))
	for _, p := range providers {
		r.spend.WithLabelValues(p.ID)
		for _, outcome := range []models.Status{models.Succeeded, models.Failed, models.Cancelled} {
			r.ended.WithLabelValues(p.ID, string(outcome))
		}
	}
	s.Observe(r.observe)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn), ErrorHandling: promhttp.ContinueOnError,
	})
}

type runs struct {
	queueWait, launch    *prometheus.HistogramVec
	ended, spend, tokens *prometheus.CounterVec
}

func newRuns(f promauto.Factory) runs {
	histogram := func(name, help string) *prometheus.HistogramVec {
		return f.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: seconds}, []string{"provider"})
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return f.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append([]string{"provider"}, labels...))
	}
	return runs{
		queueWait: histogram("bdx_queue_wait_seconds", "Time from a run's acceptance to its first launch claim."),
		launch:    histogram("bdx_launch_seconds", "Time from a launch claim until the agent has started."),
		ended:     counter("bdx_runs_ended_total", "Runs that have ended.", "outcome"),
		spend:     counter("bdx_spend_usd_total", "The cost that agents have reported, in US dollars."),
		tokens:    counter("bdx_tokens_total", "The tokens that agents have reported.", "direction"),
	}
}

func (r runs) observe(tx *store.Tx, before, m *models.Mission) error {
	if m.Status == before.Status && m.Usage == before.Usage {
		return nil
	}
	tx.AfterCommit(func() {
		switch {
		case m.Run.Attempt == 1 && before.Run.Attempt == 0:
			r.queueWait.WithLabelValues(m.Provider).Observe(m.Run.ClaimedAt.Sub(m.Run.CreatedAt).Seconds())
		case m.Launched(before) && m.Run.ClaimedAt != nil:
			r.launch.WithLabelValues(m.Provider).Observe(time.Since(*m.Run.ClaimedAt).Seconds())
		case m.Ended(before):
			r.ended.WithLabelValues(m.Provider, string(m.Status)).Inc()
		}
		r.spend.WithLabelValues(m.Provider).Add(growth(before.Usage.CostUSD, m.Usage.CostUSD))
		r.tokens.WithLabelValues(m.Provider, "input").Add(growth(before.Usage.InputTokens, m.Usage.InputTokens))
		r.tokens.WithLabelValues(m.Provider, "output").Add(growth(before.Usage.OutputTokens, m.Usage.OutputTokens))
	})
	return nil
}

// growth is never negative, whatever an agent reports, as a counter panics at that.
func growth[T int64 | float64](before, after *T) float64 {
	value := func(n *T) float64 {
		if n == nil {
			return 0
		}
		return float64(*n)
	}
	return max(value(after)-value(before), 0)
}
