package terminal

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"bdx/activities/process"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
)

// retryPause spaces out attempts after an error that may pass.
const retryPause = time.Second

// Service carries out the terminals' rows, and keeps them true.
type Service struct {
	store *store.Store
	cfg   *config.Config
	log   *slog.Logger
	here  *local

	mu    sync.Mutex
	hosts map[string]*remote // by name
}

// NewService returns a Service, which starts nothing until Run is called.
func NewService(s *store.Store, cfg *config.Config, log *slog.Logger) *Service {
	here := &local{dir: filepath.Join(cfg.DataDir, "terminals"), keepers: &process.Keepers{}, scrubber: cfg.Scrubber}
	return &Service{store: s, cfg: cfg, log: log, here: here, hosts: map[string]*remote{}}
}

func (s *Service) await(ctx context.Context, id string, done func(models.Terminal) bool) (models.Terminal, error) {
	changed, stop := s.store.Subscribe(store.TopicTerminals)
	defer stop()
	for {
		t, err := s.store.Read(ctx).Terminal(id)
		if err != nil || done(t) {
			return t, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return t, ctx.Err()
		}
	}
}

// Attach implements [models.Terminals].
func (s *Service) Attach(ctx context.Context, t models.Terminal, offset int64) (models.TerminalStream, error) {
	m := s.machine(t.Host)
	if m == nil {
		return nil, models.HostAbsent(t.Host)
	}
	return m.attach(ctx, t.ID, offset)
}

// machine returns the named host, or nil if it is not connected.
func (s *Service) machine(host string) machine {
	if host == "" {
		return s.here
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.hosts[host]; r != nil && !r.session.IsClosed() {
		return r
	}
	return nil
}

// Run follows every terminal of this machine that has not ended, until ctx ends. The terminals
// themselves carry on.
func (s *Service) Run(ctx context.Context) error {
	defer s.here.keepers.Close()
	var followers sync.WaitGroup
	defer followers.Wait()
	followers.Go(func() { s.here.keepTidy(ctx) })

	changed, stop := s.store.Subscribe(store.TopicTerminals)
	defer stop()
	for followed := []string(nil); ; {
		live, err := s.store.Read(ctx).LiveTerminals(s.store.Machine())
		if err != nil {
			if s.retry(ctx, err) {
				continue
			}
			return nil
		}
		for _, id := range live {
			if !slices.Contains(followed, id) {
				followers.Go(func() { s.follow(ctx, id) })
			}
		}
		followed = live
		select {
		case <-changed:
		case <-ctx.Done():
			return nil
		}
	}
}

// retry logs an error and pauses. It returns false if ctx has ended.
func (s *Service) retry(ctx context.Context, err error) bool {
	if ctx.Err() == nil {
		s.log.Warn("following terminals", "error", err)
	}
	return sleep(ctx, retryPause)
}
