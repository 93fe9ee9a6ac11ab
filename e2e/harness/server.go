// Package harness runs the built bdx binary as a user would, in a clean
// environment on loopback. Server needs no test; Site wraps it for one.
package harness

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"bdx/e2e/loopback"
	"bdx/server/client"
)

// Server is one installation of bdx, whose addresses and files outlast restarts.
type Server struct {
	// Env and Args (what follows "serve") may be changed between starts. A
	// later variable overrides an earlier one.
	Env  []string
	Args []string
	// Role is the command that Start runs, if it is not "serve".
	Role string

	Home            string
	DataDir         string
	SecretsDir      string // where admin.token is, if not in DataDir
	Address         string
	URL             string
	TemporalAddress string
	InboundURL      string

	// The rest is set by Start.
	Client        *client.Client // an admin's
	Token         string
	TemporalToken string

	bin, logPath string
	ports        [3]*loopback.Port
	process      *os.Process
	exited       chan struct{}
	exitErr      error
}

// New prepares an installation under root, a scratch folder. Close it after use.
func New(root string) (*Server, error) {
	bin, err := Binary()
	if err != nil {
		return nil, err
	}
	var ports [3]*loopback.Port
	for i := range ports {
		if ports[i], err = loopback.Reserve(); err != nil {
			return nil, err
		}
	}
	s := &Server{
		Home:            filepath.Join(root, "home"),
		DataDir:         filepath.Join(root, "data"),
		Address:         ports[0].Address,
		URL:             "http://" + ports[0].Address,
		TemporalAddress: ports[1].Address,
		InboundURL:      "http://" + ports[2].Address,
		ports:           ports,
		bin:             bin,
		logPath:         filepath.Join(root, "server.log"),
	}
	s.Env = []string{
		// Without the user's PATH, no agent of theirs can be found and run.
		"PATH=/usr/bin:/bin",
		"HOME=" + s.Home,
		"BDX_DATA_DIR=" + s.DataDir,
		"BDX_LISTEN=" + s.Address,
		"BDX_TEMPORAL_LISTEN=" + s.TemporalAddress,
		"BDX_INBOUND_LISTEN=" + ports[2].Address,
		"BDX_RATE_LIMIT_PER_MIN=0",
		"BDX_AGENTS_KEEP_AWAKE=false",
		"BDX_INBOUND_RATE_LIMIT_PER_MIN=0",
		"BDX_SECRET_STORE=file",
	}
	if path := RaceLog(); path != "" {
		s.Env = append(s.Env, "GORACE=atexit_sleep_ms=0 log_path="+path)
	}
	return s, os.Mkdir(s.Home, 0o700)
}

// RaceLog returns where a bdx that has the race detector reports, or "" for an ordinary one.
func RaceLog() string { return os.Getenv("BDX_TEST_RACE_LOG") }

// Close kills the server and gives its ports back.
func (s *Server) Close() {
	s.Kill9()
	for _, port := range s.ports {
		port.Release()
	}
}

// Command returns a bdx command that runs in this installation's environment.
func (s *Server) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.bin, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.Home, slices.Clone(s.Env), dieWithParent()
	return cmd
}

// Start runs bdx serve and waits until it is healthy. If it exits instead, the
// error holds what it printed.
func (s *Server) Start() error {
	log, err := os.OpenFile(s.logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	earlier := len(s.Log())
	cmd := s.Command(append([]string{cmp.Or(s.Role, "serve")}, s.Args...)...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.process, s.exited = cmd.Process, make(chan struct{})
	go func() {
		s.exitErr = cmd.Wait()
		close(s.exited)
	}()

	err = Until(func() error {
		if !s.Running() {
			return nil
		}
		return s.healthy()
	})
	if err != nil || !s.Running() {
		s.Kill9()
		return fmt.Errorf("bdx did not start: %w\n%s", errors.Join(err, s.exitErr), s.Log()[earlier:])
	}
	s.Token, s.TemporalToken = token(cmp.Or(s.SecretsDir, s.DataDir), "admin.token"), token(s.DataDir, "temporal.token")
	s.Client = client.New(s.URL, s.Token)
	return nil
}

// Running reports whether the server's process is alive.
func (s *Server) Running() bool {
	select {
	case <-s.exited:
		return false
	default:
		return s.process != nil
	}
}

// PID returns the id of the latest process.
func (s *Server) PID() int { return s.process.Pid }

// Kill9 ends the process without warning, and waits until it has gone.
func (s *Server) Kill9() {
	if s.Running() {
		_ = s.process.Kill() // it may just have exited
		<-s.exited
	}
}

// Stop sends SIGTERM, and returns an error unless the server exits cleanly.
func (s *Server) Stop() error {
	if err := s.process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	select {
	case <-s.exited:
		return s.exitErr
	case <-time.After(Patience):
		s.Kill9()
		return errors.New("bdx ignored SIGTERM")
	}
}

// Restart kills the server, if it runs, and starts it again.
func (s *Server) Restart() error {
	s.Kill9()
	return s.Start()
}

// Log returns all that the server has printed, over all its starts.
func (s *Server) Log() string {
	text, _ := os.ReadFile(s.logPath) // absent before the first start
	return string(text)
}

func (s *Server) healthy() error {
	probe := http.Client{Timeout: time.Second}
	res, err := probe.Get(s.URL + "/healthz")
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return fmt.Errorf("/healthz answers %s", res.Status)
	}
	return nil
}

// token returns "" for a file that this configuration does not make.
func token(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return strings.TrimSpace(string(text))
}
