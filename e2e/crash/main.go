// Command crash kills bdx's servers, keepers and runner at random under mixed
// load, and checks the seven promises from outside. It needs Linux and the
// sandbox. docs/reliability.md describes the method.
//
//	go run ./e2e/crash [-kills N] [-seed S] [-without claim|outbox]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "crash:", err)
		os.Exit(1)
	}
}

func run() error {
	kills := flag.Int("kills", 1000, "processes to kill")
	seed := flag.Uint64("seed", 1, "decides the victims, the outages and what users and agents do")
	without := flag.String("without", "", "build bdx without its `claim` or outbox, and succeed only if that is noticed")
	flag.Parse()
	if *kills < 1 || flag.NArg() > 0 {
		return errors.New("it takes only flags, and -kills must be above zero")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root, err := os.MkdirTemp("", "bdx-crash-")
	if err != nil {
		return err
	}
	if *without == "" {
		_, err = runCampaign(ctx, root, *kills, *seed, os.Stdout)
	} else {
		err = runWithout(ctx, *without, root, *kills, *seed)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe logs and data are in %s", err, root)
	}
	return os.RemoveAll(root)
}
