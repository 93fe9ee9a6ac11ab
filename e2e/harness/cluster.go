package harness

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"bdx/config"
	"bdx/e2e/loopback"
	"bdx/e2e/pgtest"
	"bdx/e2e/testenv"
)

// Cluster is what a cluster's machines share: PostgreSQL, a Temporal server and
// a folder of secrets.
type Cluster struct {
	Postgres    *pgtest.Server
	DatabaseURL string
	Temporal    *Temporal
	SecretsDir  string
	// Env holds the settings that join a process to the cluster.
	Env []string
}

// NewCluster starts the engines, which stop when the test ends.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	c := &Cluster{Temporal: StartTemporal(t), Postgres: pgtest.Start(t), SecretsDir: t.TempDir()}
	var err error
	c.DatabaseURL, err = c.Postgres.NewDatabase()
	require.NoError(t, err)
	c.Env = []string{
		"BDX_DATABASE_URL=" + c.DatabaseURL,
		"BDX_TEMPORAL_ADDRESS=" + c.Temporal.Address,
		"BDX_SECRETS_DIR=" + c.SecretsDir,
		"BDX_MACHINE_TIMEOUT=6s",
	}
	return c
}

// Machine returns a site, not yet started, whose role is "serve" or "worker".
func (c *Cluster) Machine(t testing.TB, role string, env ...string) Site {
	t.Helper()
	s := Prepare(t)
	s.Role, s.SecretsDir, s.Env = role, c.SecretsDir, append(append(s.Env, c.Env...), env...)
	return s
}

// Machine returns the name by which its cluster knows a site that has started.
func (s Site) Machine(t testing.TB) string {
	t.Helper()
	name, err := os.ReadFile(filepath.Join(s.DataDir, config.MachineFile))
	require.NoError(t, err)
	return strings.TrimSpace(string(name))
}

// Temporal is a separate Temporal server, whose address and file outlast restarts.
type Temporal struct {
	Address string

	program, dir string
	process      *exec.Cmd
}

// StartTemporal runs the temporal CLI's server until the test ends. Besides
// "default" it has the namespace "other".
func StartTemporal(t testing.TB) *Temporal {
	t.Helper()
	s := &Temporal{program: testenv.Program(t, "temporal"), dir: t.TempDir()}
	port, err := loopback.Reserve()
	require.NoError(t, err)
	s.Address = port.Address
	t.Cleanup(func() {
		s.Kill9()
		port.Release()
	})
	s.Start(t)
	return s
}

// Start runs the server, and waits until it answers.
func (s *Temporal) Start(t testing.TB) {
	t.Helper()
	host, port, _ := net.SplitHostPort(s.Address)
	cmd := exec.Command(s.program, "server", "start-dev", "--headless", "--ip", host, "--port", port, "--namespace", "other",
		"--db-filename", "temporal.db", "--sqlite-pragma", "journal_mode=wal", "--sqlite-pragma", "synchronous=off",
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false")
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{"HOME=" + s.dir}, dieWithParent()
	require.NoError(t, cmd.Start())
	s.process = cmd
	Eventually(t, func() error {
		c, err := DialTemporal(s.Address, "none")
		if err != nil {
			return err
		}
		defer c.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = c.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{})
		return err
	})
}

// Kill9 ends the server without warning.
func (s *Temporal) Kill9() {
	if s.process != nil {
		_ = s.process.Process.Kill() // it may have exited
		_ = s.process.Wait()
		s.process = nil
	}
}
