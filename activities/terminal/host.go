package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"bdx/activities/ledger"
	"bdx/activities/process"
	"bdx/config"
	"bdx/models"
)

// Host is a desktop's end of a relay. Its limits hold whatever the server asks.
type Host struct {
	info    models.TerminalHost
	here    *local
	ledgers *ledger.Ledgers
}

// NewHost returns a Host that starts terminals, and uses ledgers, only in
// folders. It keeps the terminals under stateDir, and tidies that until ctx ends.
func NewHost(ctx context.Context, cfg *config.Config, stateDir string, folders []string) (*Host, error) {
	h := &Host{
		info:    models.TerminalHost{Headless: cfg.OSExec},
		here:    &local{dir: stateDir, keepers: &process.Keepers{}, scrubber: cfg.Scrubber, lease: leaseTerm},
		ledgers: ledger.New(cfg),
	}
	for _, folder := range folders {
		path, err := filepath.Abs(folder)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot offer %s: %w", folder, err)
		}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("cannot offer %s: it is not a folder", folder)
		}
		h.info.Folders = append(h.info.Folders, path)
	}
	go h.here.keepTidy(ctx)
	context.AfterFunc(ctx, h.ledgers.Close)
	return h, nil
}

// Serve answers the server until the link or ctx ends, and closes the link. The
// headless jobs that it started end too; shells carry on.
func (h *Host) Serve(ctx context.Context, link io.ReadWriteCloser) error {
	defer link.Close()
	session, err := yamux.Server(link, relayConfig())
	if err != nil {
		return err
	}
	var calls sync.WaitGroup
	defer calls.Wait()
	defer session.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for {
		stream, err := session.AcceptStreamWithContext(ctx)
		if err != nil {
			return err
		}
		calls.Go(func() { h.answer(ctx, session, stream) })
	}
}

func (h *Host) answer(ctx context.Context, session *yamux.Session, stream net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	c := newCall(ctx, stream)
	var req request
	if c.in.Decode(&req) != nil {
		return
	}
	var r reply
	var view models.TerminalStream
	var err error
	switch id := req.Terminal.ID; req.Op {
	case opDescribe:
		r.Host = h.info
	case opStart:
		err = h.start(ctx, session, req.Terminal)
	case opStop:
		err = h.here.stop(ctx, id)
	case opWait:
		r.Outcome, err = h.here.wait(ctx, id)
	case opAttach:
		view, err = h.here.attach(ctx, id, req.Offset)
	case opCreateIssue, opCloseIssue, opListIssues:
		r, err = h.useLedger(ctx, req.Op, req.Ledger)
	default:
		err = models.Errorf(models.BadRequest, "the host is too old for %q; upgrade it", req.Op)
	}
	if c.out.Encode(r.with(err)) != nil || view == nil {
		return
	}

	go func() {
		defer hangUp()
		for {
			var in models.TerminalInput
			if c.in.Decode(&in) != nil || view.Send(in) != nil {
				return
			}
		}
	}()
	for err == nil {
		r.Output, err = view.Receive()
		err = errors.Join(err, c.out.Encode(r.with(err)))
	}
}

func (h *Host) start(ctx context.Context, session *yamux.Session, t models.Terminal) (err error) {
	if _, err = h.here.find(ctx, t.ID); err != nil { // a refusal must mean that nothing ran
		if err := (models.TerminalHost{Name: t.Host, Headless: h.info.Headless}).Takes(t.Headless()); err != nil {
			return err
		}
		if t.Dir, err = h.offered(models.Folder{Path: t.Dir, Host: t.Host}); err != nil {
			return err
		}
	}
	if err := h.here.start(ctx, t); err != nil || !t.Headless() {
		return err
	}
	p, err := h.here.find(ctx, t.ID)
	if err == nil {
		go vouch(p, session)
	}
	return err
}

// offered resolves a folder, if that is in one of the host's. Its
// refusal does not tell whether a folder outside them exists.
func (h *Host) offered(f models.Folder) (string, error) {
	dir, err := filepath.EvalSymlinks(f.Path)
	if err != nil || !slices.ContainsFunc(h.info.Folders, func(folder string) bool {
		rel, err := filepath.Rel(folder, dir)
		return err == nil && filepath.IsLocal(rel)
	}) {
		return "", models.Errorf(models.Forbidden, "the host %s offers no folder %q", f.Host, f.Path)
	}
	return dir, nil
}

// vouch renews a job's lease for as long as the server answers. The job's keeper
// holds the clock, so the job also ends if this process is killed or frozen.
func vouch(p *process.Process, session *yamux.Session) {
	lease, err := p.Lease()
	if err != nil {
		return // the job has ended already
	}
	defer lease.Close()
	for err == nil {
		select {
		case <-session.CloseChan():
			return
		case <-time.After(heartbeat):
		}
		if _, err = session.Ping(); err == nil {
			_, err = lease.Write([]byte{0})
		}
	}
}
