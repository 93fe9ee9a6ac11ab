// Package mirror keeps a copy of every project's ledger in the store, so that
// the server never waits on a ledger and stays up when one is down.
package mirror

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"bdx/activities/ledger"
	"bdx/models"
	"bdx/models/store"
)

const (
	checkEvery    = 500 * time.Millisecond
	discoverEvery = 2 * time.Second
	// healthEvery is how often the Dolt server's latency is stored, if nothing
	// else about it changes.
	healthEvery = time.Minute
)

// Mirror follows the ledgers of linked folders and of the Dolt server.
type Mirror struct {
	Store   *store.Store
	Ledgers *ledger.Ledgers
	Log     *slog.Logger

	followers sync.Map // project id to *follower
	loaded    atomic.Bool

	health   models.DoltHealth
	healthAt time.Time
}

// Loaded reports whether each project known at the start has been read once,
// or found unreadable.
func (m *Mirror) Loaded() bool { return m.loaded.Load() }

// Run follows every ledger until ctx ends.
func (m *Mirror) Run(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	started := map[string]bool{}
	repeat(ctx, discoverEvery, func() {
		projects, err := m.discover(ctx)
		if err != nil {
			m.report(ctx, "", err)
			return
		}
		var first sync.WaitGroup
		for _, p := range projects {
			if started[p.ID] {
				continue
			}
			started[p.ID] = true
			f := m.follower(p)
			first.Add(1)
			read := sync.OnceFunc(first.Done)
			running.Go(func() {
				repeat(ctx, checkEvery, func() {
					m.report(ctx, p.ID, f.sync(ctx, false))
					read()
				})
			})
		}
		if !m.Loaded() {
			first.Wait()
			m.loaded.Store(true)
		}
	})
	return nil
}

// Refresh returns once the project's mirror is as new as the call, or is
// marked stale. Calls that wait together share one read.
func (m *Mirror) Refresh(ctx context.Context, projectID string) error {
	p, err := m.Store.Read(ctx).Project(projectID)
	if err != nil {
		return err
	}
	return m.follower(p).sync(ctx, true)
}

func (m *Mirror) follower(p models.Project) *follower {
	f, _ := m.followers.LoadOrStore(p.ID, &follower{Mirror: m, project: p, turn: make(chan struct{}, 1)})
	return f.(*follower)
}

// discover adds the Dolt server's new databases, and returns every project. A
// database that a linked folder uses is that folder's project and no other,
// or one issue could have two agents.
func (m *Mirror) discover(ctx context.Context) ([]models.Project, error) {
	databases, health := m.Ledgers.Discover(ctx)
	if health.Reachable != m.health.Reachable || health.FailureKind != m.health.FailureKind ||
		m.healthAt.IsZero() || health.Reachable && time.Since(m.healthAt) > healthEvery {
		if err := m.Store.Write(ctx, func(tx *store.Tx) error { return tx.SetDoltHealth(health) }); err != nil {
			return nil, err
		}
		m.health, m.healthAt = health, time.Now()
	}
	projects, err := m.Store.Read(ctx).Projects()
	if err != nil || len(databases) == 0 {
		return projects, err
	}
	for _, p := range projects {
		if at := m.locate(p); at.Shared {
			databases = slices.DeleteFunc(databases, func(name string) bool { return name == at.Database })
		}
	}
	for _, database := range databases {
		id, err := models.ProjectID(database)
		if err != nil || slices.ContainsFunc(projects, func(p models.Project) bool { return p.ID == id }) {
			m.Log.Debug("a database has no free project id", "database", database)
			continue
		}
		p := models.Project{ID: id, Name: database, DoltDatabase: database}
		if err := m.Store.Write(ctx, func(tx *store.Tx) error { return tx.SaveProject(p) }); err != nil {
			return nil, err
		}
		projects = append(projects, p)
	}
	return projects, nil
}

func (m *Mirror) locate(p models.Project) ledger.Location {
	if p.Dir == "" {
		return m.Ledgers.OnServer(p.DoltDatabase)
	}
	return m.Ledgers.InFolder(p.Dir)
}

func (m *Mirror) report(ctx context.Context, projectID string, err error) {
	if err != nil && ctx.Err() == nil {
		m.Log.Error("the mirror cannot be stored", "project", projectID, "error", err)
	}
}

// repeat calls f at once, and again each time it has rested, until ctx ends.
func repeat(ctx context.Context, rest time.Duration, f func()) {
	for {
		f()
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
	}
}
