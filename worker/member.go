package worker

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"bdx/models"
	"bdx/models/store"
)

// beatsPerTimeout is how many heartbeats a machine must miss to be gone.
const beatsPerTimeout = 10

// Member is this process's place in a cluster. It is safe for concurrent use.
type Member struct {
	store   *store.Store
	timeout time.Duration
	log     *slog.Logger

	expelled chan error
	stop     func()

	mu       sync.Mutex
	me       models.Machine
	machines []models.Machine
}

// Join enters the cluster, and sends heartbeats until Leave. A machine that is
// silent for timeout is gone.
func Join(ctx context.Context, s *store.Store, me models.Machine, timeout time.Duration, log *slog.Logger) (*Member, error) {
	if err := s.Join(ctx, me, timeout); err != nil {
		return nil, err
	}
	m := &Member{store: s, timeout: timeout, log: log, me: me, expelled: make(chan error, 1)}
	// The heartbeats outlast ctx, as launches in progress do.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var beating sync.WaitGroup
	beating.Go(func() { m.keepBeating(ctx) })
	m.stop = func() {
		cancel()
		beating.Wait()
	}
	return m, nil
}

// Leave tells the cluster that the process has stopped.
func (m *Member) Leave() error {
	m.stop()
	return m.store.Leave(context.Background())
}

// Run returns nil when ctx ends, or sooner the reason why the process may not stay.
func (m *Member) Run(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case err := <-m.expelled:
		return err
	}
}

// Announce changes what the cluster knows of this machine. It returns Conflict
// if that is something that the others cannot agree to.
func (m *Member) Announce(ctx context.Context, change func(*models.Machine)) error {
	m.mu.Lock()
	change(&m.me)
	m.mu.Unlock()
	return m.beat(ctx)
}

// Machines returns the cluster's machines, as last read.
func (m *Member) Machines() []models.Machine {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.machines
}

func (m *Member) keepBeating(ctx context.Context) {
	changed, stop := m.store.Subscribe(store.TopicMachines)
	defer stop()
	for tick := time.Tick(m.timeout / beatsPerTimeout); ; {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-tick:
			err = m.beat(ctx)
		case <-changed:
			err = m.look(ctx)
		}
		if models.CodeOf(err) == models.Conflict {
			m.expelled <- err
			return
		} else if err != nil && ctx.Err() == nil {
			m.log.Warn("the database cannot be reached, so this machine is out of touch", "error", err)
		}
	}
}

func (m *Member) beat(ctx context.Context) error {
	m.mu.Lock()
	me := m.me
	m.mu.Unlock()
	if err := m.store.Beat(ctx, me, m.timeout); err != nil {
		return err
	}
	return m.look(ctx)
}

func (m *Member) look(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, m.timeout/4) // the next heartbeat must not wait on it
	defer cancel()
	machines, err := m.store.Read(ctx).Machines()
	if err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.machines = machines
	}
	return err
}

// Alone returns a service that runs the given one only while this machine has
// the duty, which passes to another when the machine stops or is gone. One that
// is out of touch carries on, so the service must bear a rival for a while.
func Alone(s *store.Store, duty string, service func(context.Context) error) func(context.Context) error {
	if s.Machine() == "" {
		return service
	}
	// until reports false if ctx ends before having the duty is as wanted.
	until := func(ctx context.Context, wanted bool) bool {
		changed, stop := s.Subscribe(store.TopicMachines)
		defer stop()
		for ctx.Err() == nil {
			if has, err := s.TakeDuty(ctx, duty); err == nil && has == wanted {
				return true
			}
			select {
			case <-ctx.Done():
			case <-changed:
			case <-time.After(sweepEvery):
			}
		}
		return false
	}
	return func(ctx context.Context) error {
		for until(ctx, true) {
			term, end := context.WithCancel(ctx)
			go func() {
				until(term, false)
				end()
			}()
			err := service(term)
			over := term.Err() != nil
			if end(); !over {
				return err
			}
		}
		return nil
	}
}
