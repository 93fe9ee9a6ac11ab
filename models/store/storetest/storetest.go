// Package storetest opens scratch stores for tests.
package storetest

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/e2e/pgtest"
	"bdx/models/store"
)

// Open returns an empty store that is closed when the test ends. It is on
// PostgreSQL in the second pass of a package whose TestMain is pgtest.Main.
func Open(t testing.TB) *store.Store {
	t.Helper()
	if pgtest.Chosen() {
		return Join(t, pgtest.Database(t), "")
	}
	s, err := store.Open(filepath.Join(t.TempDir(), "bdx.db"))
	return closeLater(t, s, err)
}

// Join opens the PostgreSQL database at url as one of a cluster's machines.
func Join(t testing.TB, url, machine string) *store.Store {
	t.Helper()
	s, err := store.OpenPostgres(url, machine, filepath.Join(t.TempDir(), store.BeforeUpgrade))
	return closeLater(t, s, err)
}

func closeLater(t testing.TB, s *store.Store, err error) *store.Store {
	t.Helper()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}
