package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"bdx/models"
	"bdx/models/store"
)

// readTimeout is within Prometheus's default for a whole scrape.
const readTimeout = 5 * time.Second

var (
	databaseUp = gauge("bdx_database_up", "1 if the database answered this scrape.")
	armed      = gauge("bdx_armed", "1 while dispatch is armed.")
	live       = gauge("bdx_missions_live", "Missions that have not ended.", "status", "attention")
	unclaimed  = gauge("bdx_oldest_unclaimed_seconds", "Age of the oldest queued mission that waits only for a worker.")
	deliveries = gauge("bdx_deliveries", "Alerts that have not reached their channel.", "status")
	ledgers    = gauge("bdx_ledgers", "Projects, by whether their ledger could be read when last tried.", "state")
	diskFree   = gauge("bdx_disk_free_bytes", "Free space in this process's data folder.")
	diskFull   = gauge("bdx_disk_full", "1 while this process refuses new work for want of space.")
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// state collects the gauges at each scrape.
type state struct {
	store *store.Store
	disk  store.Disk
}

// Describe leaves the collector unchecked, as what it reports varies.
func (state) Describe(chan<- *prometheus.Desc) {}

func (s state) Collect(out chan<- prometheus.Metric) {
	set := func(d *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...)
	}
	if free, err := s.disk.Free(); err == nil {
		set(diskFree, float64(free))
	}
	set(diskFull, oneIf(s.disk.Check() != nil))

	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	r := s.store.Read(ctx)
	isArmed, armedErr := r.Armed()
	counts, countsErr := r.CountLive()
	waited, waitedErr := r.LongestUnclaimed()
	pending, pendingErr := r.CountDeliveries(models.DeliveryPending)
	failed, failedErr := r.CountDeliveries(models.DeliveryFailed)
	projects, projectsErr := r.Projects()
	err := errors.Join(armedErr, countsErr, waitedErr, pendingErr, failedErr, projectsErr)
	if set(databaseUp, oneIf(err == nil)); err != nil {
		out <- prometheus.NewInvalidMetric(databaseUp, err) // which logs it
		return
	}

	set(armed, oneIf(isArmed))
	for _, c := range counts {
		set(live, float64(c.Count), string(c.Status), string(c.Attention))
	}
	set(unclaimed, waited.Seconds())
	set(deliveries, float64(pending), string(models.DeliveryPending))
	set(deliveries, float64(failed), string(models.DeliveryFailed))
	var stale float64
	for _, p := range projects {
		stale += oneIf(p.Ledger.Stale != "")
	}
	set(ledgers, stale, "stale")
	set(ledgers, float64(len(projects))-stale, "fresh")
}

func oneIf(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
