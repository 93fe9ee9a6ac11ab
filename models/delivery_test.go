package models

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADeliveryIsTriedQuicklyAndThenFor72Hours(t *testing.T) {
	began := Now()
	var d Delivery
	var waits []time.Duration
	now := began
	for d.Queue(now); d.Status == DeliveryPending; {
		now = d.DueAt
		spent := d.Postpone(now, "down")
		assert.Equal(t, d.Attempts > 3, spent)
		waits = append(waits, d.DueAt.Sub(now))
	}
	assert.Equal(t, []time.Duration{500 * time.Millisecond, 2 * time.Second, 8 * time.Second}, waits[:3])
	assert.WithinRange(t, now, began.Add(72*time.Hour), began.Add(72*time.Hour+5*time.Minute))
	assert.Equal(t, DeliveryFailed, d.Status)
	assert.Equal(t, "gave up after 72 hours: down", d.Error)
}

func TestTheBreakerAllowsThreeFailuresInFiveMinutes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var c Channel
	var failures []time.Time
	opened, now := 0, Now()
	for range 1000 {
		now = now.Add(time.Duration(random.IntN(240)) * time.Second)
		if now.Before(c.PausedUntil) {
			continue
		}
		c.CountFailure(now)
		failures = append(failures, now)
		if n := len(failures); n >= 3 && now.Sub(failures[n-3]) < 5*time.Minute {
			require.Equal(t, failures[n-3].Add(5*time.Minute), c.PausedUntil)
			opened++
		} else {
			require.False(t, c.PausedUntil.After(now))
		}
	}
	assert.Positive(t, opened)
}
