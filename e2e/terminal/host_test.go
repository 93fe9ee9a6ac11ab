package terminal

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/terminal"
	"bdx/config"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
	"bdx/server/api"
)

func awaitHost(t *testing.T, hosts func() []models.TerminalHost) {
	harness.Eventually(t, func() error {
		if len(hosts()) == 0 {
			return errors.New("no host is connected")
		}
		return nil
	})
}

func (r rig) hosts() []models.TerminalHost {
	var list api.Terminals
	require.NoError(r, r.Client.Do(r.Context(), http.MethodGet, "/api/terminals", nil, &list))
	return list.Hosts
}

func TestAHostRelaysAShellThroughRestarts(t *testing.T) {
	r := start(t)
	d := newDesktop(t, r.URL, r.MintToken(t, "desk", models.ScopeAdmin))
	host := d.host(t)
	awaitHost(t, r.hosts)
	assert.Equal(t, []models.TerminalHost{{Name: "desk", Folders: []string{d.dir}}}, r.hosts())
	assert.Contains(t, r.shell("desk", r.Home).Ending, "offers no folder")

	shell, err := r.OpenShell(t.Context(), api.TerminalInput{Host: "desk", Dir: d.dir})
	require.NoError(t, err)
	v := r.attach(shell.ID, 0)
	require.NoError(t, v.Control(t.Context(), api.TerminalControl{Rows: 31, Cols: 101}))
	r.say(v, "kept=yes; echo $PWD $HOME $BDX_TOKEN $(stty size)\r", d.dir+" "+d.Home+" 31 101")
	r.floodPast(shell.ID)

	require.NoError(t, r.Restart())
	awaitHost(t, r.hosts)
	r.say(r.attach(shell.ID, 0), "echo one-$kept\r", "one-yes")

	kill9(host)
	r.await(shell.ID, func(t models.Terminal) bool { return t.Unreachable })
	_, err = r.OpenShell(t.Context(), api.TerminalInput{Host: "desk", Dir: d.dir})
	assert.ErrorContains(t, err, `the host "desk" is not connected`)
	host = d.host(t)
	r.await(shell.ID, func(t models.Terminal) bool { return !t.Unreachable })
	v = r.attach(shell.ID, 0)
	r.say(v, "echo two-$kept\r", "two-yes")
	child := r.background(v)
	require.NoError(t, r.KillTerminal(t.Context(), shell.ID))
	assert.False(t, alive(child))

	require.Equal(t, http.StatusOK, r.HTTP(t, http.MethodDelete, "/api/console/tokens/desk", "").Status)
	assert.Error(t, host.Wait(), "a host whose token is revoked gives up")
}

func TestAHostSaysWhyItCannotStart(t *testing.T) {
	r := start(t)
	missing := newDesktop(t, r.URL, r.Token)
	missing.dir += "/missing"
	for want, d := range map[string]desktop{
		"only an admin":   newDesktop(t, r.URL, r.MintToken(t, "ci", models.ScopeDispatch)),
		"check BDX_TOKEN": newDesktop(t, r.URL, "not the token at all"),
		"must be https":   newDesktop(t, strings.Replace(r.URL, "127.0.0.1", "0.0.0.0", 1), r.Token),
		"cannot offer":    missing,
	} {
		said, err := d.command().CombinedOutput()
		assert.Error(t, err)
		assert.Contains(t, string(said), want)
	}
}

func TestAHeadlessJobDiesWithItsRelay(t *testing.T) {
	t.Parallel()
	for name, cut := range map[string]func(*relay) error{
		"host killed": func(r *relay) error { return r.host.Process.Kill() },
		"host frozen": func(r *relay) error { return r.host.Process.Signal(syscall.SIGSTOP) },
		"link silent": func(r *relay) error { r.silent.Store(true); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 2*harness.Patience)
			defer cancel()
			r := newRelay(ctx, t)
			r.queue(t, "sh", "-c", "printf $$ > pid; exec sleep 600")
			job := awaitPID(t, r.dir)

			require.NoError(t, cut(r))
			assert.Contains(t, r.ended(t).Ending, "its relay dropped")
			assert.False(t, alive(job))
		})
	}
}

func TestAHeadlessJobOutlastsItsLeaseWhileRelayed(t *testing.T) {
	t.Parallel()
	r := newRelay(t.Context(), t)
	r.queue(t, "sleep", "13")
	ended := r.ended(t)
	assert.True(t, ended.Succeeded(), ended.Ending)
}

// relay is a real host whose server's end is in this process, where a job can be
// spawned directly and the link can be silenced.
type relay struct {
	*terminal.Service
	store  *store.Store
	dir    string
	host   *exec.Cmd
	silent atomic.Bool
}

func newRelay(ctx context.Context, t *testing.T) *relay {
	cfg := &config.Config{DataDir: t.TempDir(), OSExec: true, Scrubber: config.NewScrubber()}
	r := &relay{store: storetest.Open(t)}
	r.Service = terminal.NewService(r.store, cfg, slog.New(slog.DiscardHandler))
	go r.Run(ctx) //nolint:errcheck // it ends with ctx
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if conn, err := websocket.Accept(w, req, nil); err == nil {
			link := api.RelayLink(ctx, conn)
			near, far := net.Pipe()
			go r.carry(far, link)
			go r.carry(link, far)
			_ = r.Relay(ctx, "desk", near)
		}
	}))
	t.Cleanup(server.Close)
	d := newDesktop(t, server.URL, "a token for tests", "BDX_OS_EXEC=1")
	r.dir, r.host = d.dir, d.host(t)
	awaitHost(t, r.Hosts)
	return r
}

func (r *relay) queue(t *testing.T, argv ...string) {
	job := models.Terminal{ID: "job", Host: "desk", Dir: r.dir, Argv: argv, State: models.TerminalQueued}
	require.NoError(t, r.store.Write(t.Context(), func(tx *store.Tx) error { return tx.CreateTerminal(&job) }))
}

func (r *relay) ended(t *testing.T) (job models.Terminal) {
	harness.Eventually(t, func() (err error) {
		if job, err = r.store.Read(t.Context()).Terminal("job"); err == nil && !job.Ended() {
			err = errors.New("the job has not ended")
		}
		return err
	})
	return job
}

// carry passes on bytes, and then their end, until the link is silenced.
func (r *relay) carry(to io.WriteCloser, from io.Reader) {
	for buf := make([]byte, 4096); ; {
		n, err := from.Read(buf)
		if r.silent.Load() {
			return
		}
		if _, writeErr := to.Write(buf[:n]); err != nil || writeErr != nil {
			to.Close()
			return
		}
	}
}
