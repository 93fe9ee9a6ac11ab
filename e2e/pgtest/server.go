// Package pgtest runs a scratch PostgreSQL for tests, on a loopback port.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"bdx/e2e/loopback"
	"bdx/models"
)

// Password is that of the server's one user.
const Password = "scratch-database-password"

// ErrAbsent says that PostgreSQL is not installed.
var ErrAbsent = errors.New("needs PostgreSQL's initdb on PATH or under /usr/lib/postgresql")

// supervise runs the server until its input closes, as it does however the
// test ends, and then stops it with no checkpoint, like a crash.
const supervise = `"$@" & read -r _; kill -QUIT $!; wait`

// Server is a PostgreSQL whose address and files outlast restarts. It does not
// sync, so it survives its own crash but not the machine's.
type Server struct {
	bin, dir string
	port     *loopback.Port
	user     *syscall.Credential

	process *exec.Cmd
	input   io.Closer
}

// New makes a server and starts it. Close it after use.
func New() (_ *Server, err error) {
	initdb, err := exec.LookPath("initdb")
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		initdb = debian[len(debian)-1]
	} else if err != nil {
		return nil, ErrAbsent
	}
	s := &Server{bin: filepath.Dir(initdb)}
	if s.port, err = loopback.Reserve(); err != nil {
		return nil, err
	}
	if err := s.create(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) create() (err error) {
	if s.dir, err = os.MkdirTemp("", "pgtest"); err != nil {
		return err
	}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody, err := user.Lookup("nobody")
		if err != nil {
			return err
		}
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := os.Chown(s.dir, uid, gid); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o644); err != nil {
		return err
	}
	initdb := s.command(filepath.Join(s.bin, "initdb"), "-D", "data", "-U", "bdx", "--pwfile=password", "-A", "password", "-E", "UTF8", "--no-locale", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	return s.Start()
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{"PATH=/usr/bin:/bin"}, &syscall.SysProcAttr{Credential: s.user}
	return cmd
}

// Start runs the server and waits until it answers.
func (s *Server) Start() (err error) {
	host, port, _ := net.SplitHostPort(s.port.Address)
	cmd := s.command("sh", "-c", supervise, "sh", filepath.Join(s.bin, "postgres"), "-D", "data", "-h", host, "-p", port, "-k", "", "-F", "-N", "300")
	if s.input, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.process = cmd
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if err := s.exec("SELECT 1"); err == nil || time.Since(began) > time.Minute {
			return err
		}
	}
}

// Crash stops the server without warning.
func (s *Server) Crash() {
	if s.process != nil {
		_ = s.input.Close()
		_ = s.process.Wait() // its status is that of a crash
		s.process = nil
	}
}

// Close stops the server and removes its files.
func (s *Server) Close() {
	s.Crash()
	s.port.Release()
	_ = os.RemoveAll(s.dir)
}

// NewDatabase makes an empty database, and returns its URL.
func (s *Server) NewDatabase() (string, error) {
	name := strings.ToLower(models.NewID("db"))
	return s.url(name), s.exec("CREATE DATABASE " + name + " TEMPLATE template0")
}

func (s *Server) url(database string) string {
	return "postgres://bdx:" + Password + "@" + s.port.Address + "/" + database + "?sslmode=disable"
}

func (s *Server) exec(sql string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}
