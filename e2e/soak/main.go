// Command soak keeps one bdx under many times its usual load, and fails if what
// it uses keeps growing. It needs Linux and the sandbox. docs/reliability.md
// describes the method.
//
//	go run ./e2e/soak [-rounds N] [-round DURATION] [-times N] [-seed S]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// size says how much a soak does.
type size struct {
	rounds int
	round  time.Duration
	times  int // the usual load
	seed   uint64
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func run() error {
	var z size
	flag.IntVar(&z.rounds, "rounds", 12, "rounds of load, each followed by a measurement")
	flag.DurationVar(&z.round, "round", 5*time.Minute, "length of a round")
	flag.IntVar(&z.times, "times", 10, "multiple of the usual load")
	flag.Uint64Var(&z.seed, "seed", 1, "decides what each mission does")
	flag.Parse()
	if z.rounds < 3 || z.round < usualGap || z.times < 1 || flag.NArg() > 0 {
		return fmt.Errorf("it takes only flags, and needs at least 3 rounds of %s, at the usual load or more", usualGap)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root, err := os.MkdirTemp("", "bdx-soak-")
	if err != nil {
		return err
	}
	if err := soak(ctx, root, z, os.Stdout); err != nil {
		return fmt.Errorf("%w\nThe log and data are in %s", err, root)
	}
	return os.RemoveAll(root)
}

// soak prints a line for each round, and judges the last against the middle
// one. The first half is for caches and pools to fill.
func soak(ctx context.Context, root string, z size, out io.Writer) error {
	s := &site{size: z}
	defer s.close()
	if err := s.open(ctx, root); err != nil {
		return err
	}
	fmt.Fprintln(out, heading())
	var readings []reading
	for round := 1; round <= z.rounds; round++ {
		began := time.Now()
		loadErr := s.load(ctx, round)
		rate := float64(s.perRound()) / time.Since(began).Minutes()
		r, err := s.read(ctx)
		if err := errors.Join(loadErr, err); err != nil {
			return fmt.Errorf("round %d: %w", round, err)
		}
		readings = append(readings, r)
		fmt.Fprintf(out, "%s  (%.0f missions a minute)\n", r, rate)
	}
	if err := flat(readings); err != nil {
		return err
	}
	fmt.Fprintln(out, "All stayed flat.")
	return nil
}
