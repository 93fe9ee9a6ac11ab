// Command bench measures the built bdx binary beside a textbook Temporal
// workflow, on loopback. docs/performance.md describes the method.
//
//	go run ./e2e/bench [flags] [scenario...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// sizes says how much the scenarios do.
type sizes struct {
	samples, missions, clients, inFlight int
	issues                               int
	settle, window                       time.Duration
}

// A scenario measures one thing, for bdx and for a baseline.
type scenario func(context.Context, sizes) ([]row, error)

var scenarios = map[string]scenario{
	"launch":     launchLatency,
	"throughput": throughput,
	"inflight":   inFlight,
	"pages":      pages,
	"mirror":     mirrorLag,
	"alert":      alertLatency,
	"recovery":   recovery,
	"mcp":        mcpLatency,
	"chat":       chatLatency,

	"streams": streams,
	"restart": restart,
	"idle":    idle,
	"cli":     cliLatency,

	"local-alert":       localAlert,
	"autopilot-plan":    autopilotPlan,
	"autopilot-handoff": autopilotHandoff,

	"local-launch": localLaunch,
	"local-exit":   localExit,
	"local-cancel": localCancel,

	"terminal-echo":  terminalEcho,
	"terminal-flood": terminalFlood,
}

// scenarioLimit ends a scenario that is getting nowhere.
const scenarioLimit = 15 * time.Minute

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	if os.Getenv(workerVariable) != "" {
		return runTextbookWorker()
	}
	var size sizes
	flag.IntVar(&size.samples, "samples", 200, "launches, or pages, to time")
	flag.IntVar(&size.issues, "issues", 10_000, "issues in the smaller ledger; the larger has ten times as many")
	flag.IntVar(&size.missions, "missions", 1000, "missions per throughput figure")
	flag.IntVar(&size.clients, "clients", 128, "missions submitted at once")
	flag.IntVar(&size.inFlight, "in-flight", 1000, "missions kept running")
	flag.DurationVar(&size.settle, "settle", 15*time.Second, "time for polling to reach its slowest pace")
	flag.DurationVar(&size.window, "window", 30*time.Second, "time over which CPU use is averaged")
	flag.Parse()
	if min(size.samples, size.missions, size.clients, size.inFlight, size.issues) < 1 || size.window <= 0 {
		return errors.New("counts and -window must be above zero")
	}

	known := slices.Sorted(maps.Keys(scenarios))
	names := flag.Args()
	if len(names) == 0 {
		names = known
	}
	for _, name := range names {
		if scenarios[name] == nil {
			return fmt.Errorf("no scenario %q; flags come first, then any of %v", name, known)
		}
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var rows []row
	var failures error
	for _, name := range names {
		fmt.Fprintln(os.Stderr, "measuring", name)
		limited, cancel := context.WithTimeout(ctx, scenarioLimit)
		more, err := scenarios[name](limited, size)
		cancel()
		if rows = append(rows, more...); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	fmt.Printf("%s/%s, %d cores, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	return errors.Join(failures, printTable(os.Stdout, rows))
}
