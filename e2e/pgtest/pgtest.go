package pgtest

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	chosen bool // whether this pass of the tests is PostgreSQL's

	shared    *Server
	sharedErr error
	starting  sync.Once
)

// Main runs a package's tests on SQLite and then again on PostgreSQL. Call it
// from TestMain. BDX_TEST_DATABASE=sqlite or postgres picks one pass.
func Main(m *testing.M) {
	only, code := os.Getenv("BDX_TEST_DATABASE"), 0
	if only != "postgres" {
		code = m.Run()
	}
	if only != "sqlite" && code == 0 {
		fmt.Println("on PostgreSQL:")
		chosen = true
		code = m.Run()
	}
	if shared != nil {
		shared.Close()
	}
	os.Exit(code)
}

// Chosen reports whether Main is making its pass on PostgreSQL.
func Chosen() bool { return chosen }

// Database returns the URL of an empty database on the server that Main's
// second pass shares. In the first pass it skips the test.
func Database(t testing.TB) string {
	t.Helper()
	if !chosen {
		t.Skip("runs in the pass on PostgreSQL")
	}
	starting.Do(func() { shared, sharedErr = New() })
	need(t, sharedErr)
	url, err := shared.NewDatabase()
	require.NoError(t, err)
	return url
}

// Start returns a server of the test's own.
func Start(t testing.TB) *Server {
	t.Helper()
	s, err := New()
	need(t, err)
	t.Cleanup(s.Close)
	return s
}

// need skips the test if PostgreSQL is absent, unless CI=true.
func need(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrAbsent) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	require.NoError(t, err)
}
