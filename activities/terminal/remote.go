package terminal

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/hashicorp/yamux"

	"bdx/models"
	"bdx/models/store"
)

var errRelayDropped = errors.New("the relay dropped")

// remote is the server's end of a relay.
type remote struct {
	session *yamux.Session
	info    models.TerminalHost
}

// Relay implements [models.Terminals].
func (s *Service) Relay(ctx context.Context, name string, link io.ReadWriteCloser) error {
	defer link.Close()
	session, err := yamux.Client(link, relayConfig())
	if err != nil {
		return err
	}
	defer session.Close()
	defer context.AfterFunc(ctx, func() { session.Close() })()

	r := &remote{session: session}
	described, err := r.ask(ctx, request{Op: opDescribe})
	if err != nil {
		return err
	}
	r.info = described.Host
	r.info.Name, r.info.ConnectedAt = name, time.Now()
	s.mu.Lock()
	_, taken := s.hosts[name]
	if !taken {
		s.hosts[name] = r
	}
	s.mu.Unlock()
	if taken {
		return models.Errorf(models.Conflict, "another host is connected as %s", name)
	}
	s.announce(ctx)
	<-session.CloseChan()
	s.mu.Lock()
	delete(s.hosts, name)
	s.mu.Unlock()
	s.announce(ctx)
	return nil
}

// announce wakes whatever shows the hosts, or waits for one.
func (s *Service) announce(ctx context.Context) {
	_ = s.store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error { // it fails only as the server stops
		tx.Notify(store.TopicTerminals)
		return nil
	})
}

// Hosts implements [models.Terminals].
func (s *Service) Hosts() []models.TerminalHost {
	s.mu.Lock()
	defer s.mu.Unlock()
	hosts := []models.TerminalHost{}
	for _, r := range s.hosts {
		hosts = append(hosts, r.info)
	}
	slices.SortFunc(hosts, func(a, b models.TerminalHost) int { return cmp.Compare(a.Name, b.Name) })
	return hosts
}

// open makes a call that lasts as long as ctx, and returns its first reply.
func (r *remote) open(ctx context.Context, req request) (call, reply, error) {
	stream, err := r.session.Open()
	if err != nil {
		return call{}, reply{}, err
	}
	c := newCall(ctx, stream)
	if err := c.out.Encode(req); err != nil {
		return c, reply{}, err
	}
	first, err := c.next()
	return c, first, err
}

func (r *remote) ask(ctx context.Context, req request) (reply, error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	_, answer, err := r.open(ctx, req)
	return answer, err
}

func (r *remote) start(ctx context.Context, t models.Terminal) error {
	_, err := r.ask(ctx, request{Op: opStart, Terminal: t})
	return err
}

func (r *remote) stop(ctx context.Context, id string) error {
	_, err := r.ask(ctx, request{Op: opStop, Terminal: models.Terminal{ID: id}})
	return err
}

func (r *remote) wait(ctx context.Context, id string) (outcome, error) {
	answer, err := r.ask(ctx, request{Op: opWait, Terminal: models.Terminal{ID: id}})
	return answer.Outcome, err
}

func (r *remote) attach(ctx context.Context, id string, offset int64) (models.TerminalStream, error) {
	c, _, err := r.open(ctx, request{Op: opAttach, Terminal: models.Terminal{ID: id}, Offset: offset})
	return c, err
}

func (c call) next() (r reply, err error) {
	if c.in.Decode(&r) != nil {
		return r, errRelayDropped // never io.EOF, which would say that the terminal has ended
	}
	return r, r.err()
}

func (c call) Receive() (models.TerminalOutput, error) {
	r, err := c.next()
	return r.Output, err
}

func (c call) Send(in models.TerminalInput) error { return c.out.Encode(in) }
