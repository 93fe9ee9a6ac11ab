// Package mirror keeps a copy of every project's ledger in the store, so that
// the server never waits on a ledger and stays up when one is down.
package mirror

import (
	"cmp"
	"context"
	"errors"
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
	// HasDolt is set if a Dolt server is configured here.
	HasDolt bool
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
	stops := map[string]func(){} // by project id
	repeat(ctx, discoverEvery, func() {
		projects, err := m.discover(ctx)
		if err != nil {
			m.report(ctx, "", err)
			return
		}
		var first sync.WaitGroup
		for id, stop := range stops {
			if !slices.ContainsFunc(projects, func(p models.Project) bool { return p.ID == id }) {
				stop()
				delete(stops, id)
				m.followers.Delete(id)
			}
		}
		for _, p := range projects {
			if stops[p.ID] != nil {
				continue
			}
			ctx, stop := context.WithCancel(ctx)
			stops[p.ID] = stop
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
	r := m.Store.Read(ctx)
	p, err := r.Project(projectID)
	if err != nil {
		return err
	}
	if ours, err := m.mirrors(r, projectID); !ours {
		return cmp.Or(err, errNotOurs)
	}
	return m.follower(p).sync(ctx, true)
}

func (m *Mirror) follower(p models.Project) *follower {
	f, _ := m.followers.LoadOrStore(p.ID, &follower{Mirror: m, project: p, turn: make(chan struct{}, 1)})
	return f.(*follower)
}

// discover returns the projects that this machine mirrors: its linked folders
// and, if it has that duty, the Dolt server's databases.
func (m *Mirror) discover(ctx context.Context) (projects []models.Project, err error) {
	dolt := false
	if m.Store.Machine() == "" || m.HasDolt {
		if dolt, err = m.Store.TakeDuty(ctx, store.DoltDuty); err != nil {
			return nil, err
		}
	}
	if dolt {
		projects, err = m.addDatabases(ctx)
	} else {
		m.healthAt = time.Time{} // another machine's word stands
		projects, err = m.Store.Read(ctx).Projects()
	}
	return slices.DeleteFunc(projects, func(p models.Project) bool {
		return p.Dir == "" && !dolt || p.Dir != "" && p.Machine != m.Store.Machine()
	}), err
}

// addDatabases adds the Dolt server's new databases, and returns every project.
// A database that a linked folder uses is that folder's project and no other,
// or one issue could have two agents.
func (m *Mirror) addDatabases(ctx context.Context) ([]models.Project, error) {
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
		at := ledger.Location{Database: p.DoltDatabase, Shared: p.Ledger.Source == models.SourceSQL}
		if p.Dir == "" || p.Machine == m.Store.Machine() { // or else its own machine has said where it is
			at = m.locate(p)
		}
		if at.Shared {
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
		if err := m.Store.Write(ctx, func(tx *store.Tx) error {
			if _, err := tx.Project(id); models.CodeOf(err) != models.NotFound {
				return cmp.Or(err, errNotOurs) // another machine has just linked it
			}
			return tx.SaveProject(p)
		}); err != nil {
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
	if err != nil && ctx.Err() == nil && !errors.Is(err, errNotOurs) {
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
