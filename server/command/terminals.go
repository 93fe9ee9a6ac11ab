package command

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

const defaultTerminals = 50

// Terminals returns a page of terminals, the live ones first.
func (s *Service) Terminals(ctx context.Context, by models.Caller, page api.Page) (api.Terminals, error) {
	w, err := pageWindow(page, defaultTerminals)
	if err := cmp.Or(by.Require(models.RoleAdmin), err); err != nil {
		return api.Terminals{}, err
	}
	rows, total, err := s.Store.Read(ctx).Terminals(w)
	return api.Terminals{Terminals: rows, Total: total, Offset: w.Offset, Hosts: s.TerminalAccess.Hosts(), Enabled: s.Config.OSExec}, err
}

// Terminal returns a terminal or, if it has been respawned, the latest shell.
func (s *Service) Terminal(ctx context.Context, by models.Caller, id string) (api.TerminalEnvelope, error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return api.TerminalEnvelope{}, err
	}
	return latestTerminal(s.Store.Read(ctx), id)
}

func latestTerminal(r store.Reader, id string) (out api.TerminalEnvelope, err error) {
	if out.Terminal, err = r.LatestTerminal(id); out.Terminal.State == models.TerminalWaiting {
		out.Approval, err = r.ApprovalFor(out.Terminal.Subject())
	}
	return out, err
}

// OpenTerminal asks for a shell, which starts once an admin approves it.
func (s *Service) OpenTerminal(ctx context.Context, by models.Caller, in api.TerminalInput) (out api.TerminalEnvelope, err error) {
	err = s.asAdmin(ctx, by, func(tx *store.Tx) (err error) {
		out, err = s.askForShell(tx, by, models.Terminal{Host: models.FoldName(in.Host), Dir: s.Scrubber.Redact(strings.TrimSpace(in.Dir))})
		return err
	})
	return out, err
}

// RespawnTerminal asks for an empty shell in place of one that has ended. While
// one is live, it returns that. A headless job is never run again this way.
func (s *Service) RespawnTerminal(ctx context.Context, by models.Caller, id string) (out api.TerminalEnvelope, err error) {
	err = s.asAdmin(ctx, by, func(tx *store.Tx) (err error) {
		out, err = latestTerminal(tx.Reader, id)
		switch t := out.Terminal; {
		case t.Headless():
			return models.Errorf(models.Conflict, "only a shell can be respawned; to run the command again, ask for it again")
		case t.Ended():
			out, err = s.askForShell(tx, by, models.Terminal{Host: t.Host, Dir: t.Dir, RespawnOf: cmp.Or(t.RespawnOf, t.ID)})
		}
		return err
	})
	return out, err
}

func (s *Service) askForShell(tx *store.Tx, by models.Caller, t models.Terminal) (out api.TerminalEnvelope, err error) {
	if !s.Config.OSExec {
		return out, models.ErrNoOSExec
	}
	if t.Host != "" && !s.hostConnected(t.Host) {
		return out, models.HostAbsent(t.Host)
	}
	t.ID, t.Server, t.State, t.CreatedBy = models.NewID("term"), s.Store.Machine(), models.TerminalWaiting, by.Name
	if err := tx.CreateTerminal(&t); err != nil {
		return out, err
	}
	a := &models.Approval{
		Subject: t.Subject(), Title: "Open a shell on " + t.Machine(), Reason: "a shell has no sandbox",
		Detail:      "An interactive shell\nOn: " + t.Machine() + "\nIn: " + t.Dir,
		RequestedBy: by.Name, ExpiresAt: models.Now().Add(s.Config.ApprovalExpiry),
	}
	return api.TerminalEnvelope{Terminal: t, Approval: a}, errors.Join(tx.AskApproval(a), s.audit(tx, by, "terminal.open", t.ID, t.Machine()))
}

func (s *Service) hostConnected(name string) bool {
	return slices.ContainsFunc(s.TerminalAccess.Hosts(), func(h models.TerminalHost) bool { return h.Name == name })
}

// KillTerminal asks for the terminal that [Service.Terminal] returns to be ended,
// with all its processes.
func (s *Service) KillTerminal(ctx context.Context, by models.Caller, id string) (out api.TerminalEnvelope, err error) {
	err = s.asAdmin(ctx, by, func(tx *store.Tx) error {
		t, err := tx.LatestTerminal(id)
		if err != nil || t.Ended() {
			return err
		}
		return errors.Join(tx.KillTerminal(t.ID, by.Name), s.audit(tx, by, "terminal.kill", t.ID, t.Machine()))
	})
	if err != nil {
		return out, err
	}
	return s.Terminal(ctx, by, id)
}

// AttachTerminal connects to exactly this terminal, from an offset in its output.
func (s *Service) AttachTerminal(ctx context.Context, by models.Caller, id string, offset int64) (models.TerminalStream, error) {
	var t models.Terminal
	err := s.asAdmin(ctx, by, func(tx *store.Tx) (err error) {
		switch t, err = tx.Terminal(id); {
		case err != nil:
			return err
		case offset < 0:
			return models.Errorf(models.BadRequest, "offset cannot be negative")
		case !t.Attachable():
			return models.Errorf(models.Conflict, "the terminal has not started")
		case t.Server != s.Store.Machine():
			return models.Errorf(models.Conflict, "only the server on %s can show this terminal", t.Server)
		case t.Host != "" && !s.hostConnected(t.Host):
			return models.HostAbsent(t.Host)
		}
		return s.audit(tx, by, "terminal.attach", t.ID, t.Machine())
	})
	if err != nil {
		return nil, err
	}
	return s.TerminalAccess.Attach(ctx, t, offset)
}

// AdmitHost lets a `bdx host` in, and returns what serves its connection.
func (s *Service) AdmitHost(ctx context.Context, by models.Caller, name string) (serve func(io.ReadWriteCloser) error, err error) {
	name = models.FoldName(name) // as a page's fs.host is
	err = s.asAdmin(ctx, by, func(tx *store.Tx) error {
		if err := models.CheckPlainName("a host's name", name); err != nil {
			return err
		}
		if s.hostConnected(name) {
			return models.Errorf(models.Conflict, "another host is connected as %s; give this one another --name", name)
		}
		return s.audit(tx, by, "host.connect", name, "")
	})
	return func(link io.ReadWriteCloser) error { return s.TerminalAccess.Relay(ctx, name, link) }, err
}
