package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"bdx/e2e/harness"
)

const maxChanges = 15

// mirrorLag times one changed issue's way from an export to its page.
func mirrorLag(ctx context.Context, size sizes) ([]row, error) {
	return onBacklogs(size.issues, func(b backlog) ([]figure, error) { return timeChanges(ctx, b, min(size.samples, maxChanges)) })
}

func timeChanges(ctx context.Context, b backlog, samples int) ([]figure, error) {
	export, err := os.OpenFile(filepath.Join(b.dir, ".beads", "issues.jsonl"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	defer export.Close()
	var lag, cpu []float64
	for n := 1; n <= samples; n++ {
		before, errBefore := usageOf([]int{b.server.PID()})
		began, title := time.Now(), fmt.Sprint("Change ", n)
		_, errWrite := fmt.Fprintf(export, `{"id":%q,"title":%q,"updated_at":"2030-01-01T00:00:00Z"}`+"\n", harness.Issue(1), title)
		errShown := harness.Until(func() error { return getPage(ctx, b.server, "/issues/"+harness.Issue(1), title) })
		lag = append(lag, time.Since(began).Seconds()*1000)
		errRest := sleep(ctx, time.Second+rand.N(time.Second)) // for the work to end, and to fall anywhere between two checks
		after, errAfter := usageOf([]int{b.server.PID()})
		if err := errors.Join(errBefore, errWrite, errShown, errRest, errAfter); err != nil {
			return nil, err
		}
		cpu = append(cpu, (after.cpuSeconds-before.cpuSeconds)*1000)
	}
	last, err := usageOf([]int{b.server.PID()})
	name := fmt.Sprintf("a change among %d issues, ", b.issues)
	return []figure{
		{name + "p50, ms", percentile(lag, 50)},
		{name + "worst, ms", percentile(lag, 100)},
		{name + "CPU, p50, ms", percentile(cpu, 50)},
		{name + "RSS, MB", last.megabytes},
	}, err
}
