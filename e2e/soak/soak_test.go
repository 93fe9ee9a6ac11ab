package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
)

// The 60 missions of a round are enough to show a goroutine or a file
// that each leaves behind. Memory and disk take the full soak.
func TestAShortSoakStaysFlat(t *testing.T) {
	harness.NeedLinuxSandbox(t)
	require.NoError(t, soak(t.Context(), t.TempDir(), size{rounds: 3, round: 12 * time.Second, times: 10, seed: 1}, t.Output()))
}

func TestGrowthIsNoticed(t *testing.T) {
	steady := func(round float64) reading {
		return reading{missions: 1000 * round, rss: 400e6, heap: 200e6, goroutines: 900, files: 60, disk: 30e6 * round, history: 30, longHistory: 6}
	}
	require.NoError(t, flat([]reading{steady(1), steady(2), steady(3)}))
	for name, grow := range map[string]func(*reading){
		"resident memory":      func(r *reading) { r.rss += 100e6 },
		"the heap":             func(r *reading) { r.heap += 100e6 },
		"goroutines":           func(r *reading) { r.goroutines += 60 },
		"open files":           func(r *reading) { r.files += 60 },
		"disk":                 func(r *reading) { r.disk += 30e6 },
		"clones":               func(r *reading) { r.clones += 2 },
		"a mission's history":  func(r *reading) { r.history *= 2 },
		"a long run's history": func(r *reading) { r.longHistory++ },
	} {
		middle, last := steady(2), steady(3)
		grow(&middle)
		for range 4 { // faster and faster, which is what counts for disk
			grow(&last)
		}
		assert.ErrorContains(t, flat([]reading{steady(1), middle, last}), name)
	}
}
