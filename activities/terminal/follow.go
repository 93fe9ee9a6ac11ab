package terminal

import (
	"context"
	"errors"
	"time"

	"bdx/activities/process"
	"bdx/models"
	"bdx/models/store"
)

const relayDropped = "was stopped: its relay dropped"

// follow takes a terminal from whatever state its row is in to its end.
func (s *Service) follow(ctx context.Context, id string) {
	for {
		t, err := s.store.Read(ctx).Terminal(id)
		if t.Ended() {
			return
		}
		if err == nil {
			err = s.advance(ctx, t)
		}
		if err != nil && !s.retry(ctx, err) {
			return
		}
	}
}

func (s *Service) advance(ctx context.Context, t models.Terminal) error {
	m := s.machine(t.Host)
	switch {
	case t.State == models.TerminalWaiting:
		return s.awaitApproval(ctx, t)
	case t.State == models.TerminalQueued && !s.cfg.OSExec:
		return s.refuse(ctx, t, models.ErrNoOSExec)
	case t.State == models.TerminalQueued && m == nil:
		return s.refuse(ctx, t, models.HostAbsent(t.Host))
	case t.State == models.TerminalQueued:
		return s.update(ctx, t, func(t *models.Terminal) { t.State = models.TerminalStarting })
	case m == nil:
		return s.awaitHost(ctx, t)
	case t.Unreachable:
		return s.update(ctx, t, func(t *models.Terminal) { t.Unreachable = false })
	case t.State == models.TerminalStarting && t.KilledBy == "" && s.cfg.OSExec:
		return s.start(ctx, t, m)
	}
	return s.awaitExit(ctx, t, m)
}

func (s *Service) update(ctx context.Context, t models.Terminal, change func(*models.Terminal)) error {
	return s.store.Write(ctx, func(tx *store.Tx) error { return tx.UpdateTerminal(t.ID, change) })
}

func (s *Service) end(ctx context.Context, t models.Terminal, state models.TerminalState, ending string) error {
	return s.update(ctx, t, func(t *models.Terminal) { t.End(state, s.cfg.Scrubber.Clean(ending, tailRunes)) })
}

func (s *Service) refuse(ctx context.Context, t models.Terminal, why error) error {
	return s.end(ctx, t, models.TerminalRefused, "was not started: "+why.Error())
}

// awaitApproval acts on the approval's verdict, or waits until it may have one.
func (s *Service) awaitApproval(ctx context.Context, t models.Terminal) error {
	changed, stop := s.store.Subscribe(store.TopicApprovals)
	defer stop()
	a, err := s.store.Read(ctx).ApprovalFor(t.Subject())
	switch {
	case err != nil:
		return err
	case a == nil:
		return s.refuse(ctx, t, errors.New("it has no approval"))
	case a.Verdict == models.Approved:
		return s.update(ctx, t, func(t *models.Terminal) { t.State = models.TerminalQueued })
	case a.Standing() != models.Pending:
		return s.refuse(ctx, t, errors.New("its approval is "+string(a.Standing())))
	}
	select {
	case <-changed:
	case <-time.After(time.Until(a.ExpiresAt)):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (s *Service) start(ctx context.Context, t models.Terminal, m machine) error {
	err := m.start(ctx, t)
	if refusal, ok := errors.AsType[*models.Error](err); ok {
		return s.refuse(ctx, t, refusal)
	} else if err != nil {
		return err
	}
	return s.update(ctx, t, func(t *models.Terminal) { t.State = models.TerminalRunning })
}

// awaitHost waits for a host to come back. A shell may still be there, however
// long that takes; a headless job is certain to be gone after leaseOver.
func (s *Service) awaitHost(ctx context.Context, t models.Terminal) error {
	if err := s.update(ctx, t, func(t *models.Terminal) { t.Unreachable = true }); err != nil {
		return err
	}
	changed, stop := s.store.Subscribe(store.TopicTerminals)
	defer stop()
	var gone <-chan time.Time
	if t.Headless() {
		gone = time.After(leaseOver)
	}
	for s.machine(t.Host) == nil {
		select {
		case <-changed:
		case <-gone:
			return s.end(ctx, t, models.TerminalExited, relayDropped+", and its output is on "+t.Host)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// awaitExit records the terminal's end, and brings that about if it is killed.
func (s *Service) awaitExit(ctx context.Context, t models.Terminal, m machine) error {
	killing, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for again := true; again; again = sleep(killing, retryPause) {
			_, err := s.await(killing, t.ID, func(t models.Terminal) bool { return t.KilledBy != "" })
			if err == nil && m.stop(killing, t.ID) == nil {
				return
			}
		}
	}()

	out, err := m.wait(ctx, t.ID)
	switch {
	case models.CodeOf(err) == models.NotFound && t.State == models.TerminalStarting:
		return s.end(ctx, t, models.TerminalRefused, "was stopped before it started")
	case models.CodeOf(err) == models.NotFound:
		return s.end(ctx, t, models.TerminalExited, "was lost: "+err.Error())
	case err != nil && s.machine(t.Host) != m:
		return nil // the relay has dropped
	case err != nil:
		return err
	}
	return s.update(ctx, t, func(t *models.Terminal) {
		ending := out.Exit.String()
		switch {
		case out.Exit.Stopped == process.Cancelled:
			ending = "was killed by " + t.KilledBy
		case out.Exit.Stopped == process.LeaseEnded:
			ending = relayDropped
		case out.Exit.Stopped == "" && out.Exit.Error == "" && out.Exit.Code >= 0:
			t.ExitCode = &out.Exit.Code
		}
		t.Tail = tail(s.cfg.Scrubber, out.Tail) // a host knows only its own secrets
		t.End(models.TerminalExited, s.cfg.Scrubber.Clean(ending, tailRunes))
	})
}
