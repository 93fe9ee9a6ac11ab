package terminal

import (
	"context"
	"time"

	"bdx/activities/ledger"
	"bdx/models"
	"bdx/models/store"
)

// hostPatience is how long a write to a ledger waits for its host, which may
// only be reconnecting.
const hostPatience = 10 * time.Second

// ledgerRequest holds the arguments of a method of [ledger.Ledger].
type ledgerRequest struct {
	Folder                 models.Folder
	Key, ID, Actor, Reason string
	Draft                  ledger.Draft
}

// hostLedger is the server's end of a ledger on a host.
type hostLedger struct {
	service *Service
	folder  models.Folder
}

// Ledger returns the ledger of a folder that a host offers. The host runs its own bd.
func (s *Service) Ledger(folder models.Folder) ledger.Ledger { return hostLedger{s, folder} }

func (l hostLedger) Create(ctx context.Context, key, actor string, d ledger.Draft) (string, error) {
	answer, err := l.ask(ctx, hostPatience, opCreateIssue, ledgerRequest{Key: key, Actor: actor, Draft: d})
	if err != nil {
		return "", err
	}
	return answer.IssueID, models.CheckIssueID(answer.IssueID)
}

func (l hostLedger) Close(ctx context.Context, id, actor, reason string) error {
	_, err := l.ask(ctx, hostPatience, opCloseIssue, ledgerRequest{ID: id, Actor: actor, Reason: reason})
	return err
}

func (l hostLedger) Issues(ctx context.Context) ([]models.Issue, error) {
	answer, err := l.ask(ctx, 0, opListIssues, ledgerRequest{})
	scrubber := l.service.cfg.Scrubber // a host knows only its own secrets
	for i, issue := range answer.Issues {
		answer.Issues[i].ID, answer.Issues[i].Title = scrubber.Redact(issue.ID), scrubber.Redact(issue.Title)
	}
	return answer.Issues, err
}

func (l hostLedger) ask(ctx context.Context, patience time.Duration, op op, req ledgerRequest) (reply, error) {
	changed, stop := l.service.store.Subscribe(store.TopicTerminals)
	defer stop()
	req.Folder = l.folder
	for late := time.After(patience); ; {
		if host, ok := l.service.machine(l.folder.Host).(*remote); ok {
			return host.ask(ctx, request{Op: op, Ledger: req})
		}
		select {
		case <-changed:
		case <-late:
			return reply{}, models.HostAbsent(l.folder.Host)
		case <-ctx.Done():
			return reply{}, ctx.Err()
		}
	}
}

// useLedger is the host's end.
func (h *Host) useLedger(ctx context.Context, op op, req ledgerRequest) (r reply, err error) {
	dir, err := h.offered(req.Folder)
	if err != nil {
		return r, err
	}
	switch here := h.ledgers.At(dir); op {
	case opCreateIssue:
		r.IssueID, err = here.Create(ctx, req.Key, req.Actor, req.Draft)
	case opCloseIssue:
		err = here.Close(ctx, req.ID, req.Actor, req.Reason)
	default:
		r.Issues, err = here.Issues(ctx)
	}
	return r, err
}
