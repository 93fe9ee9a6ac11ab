package webhook

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"bdx/activities/providers"
	"bdx/activities/providers/webhook/contract"
	"bdx/models"
)

// The dialects that a runner's answers can show it to speak. They are learnt
// from requests that are sent anyway, so a plain runner is never probed.
const (
	plain = iota + 1
	extended
)

// learn notes the dialect of an answer. A 5xx without the header may be a
// proxy's, and shows nothing.
func (p *Provider) learn(resp *http.Response) {
	switch {
	case resp.Header.Get(contract.HeaderExtensions) == contract.ExtensionsVersion:
		p.dialect.Store(extended)
	case resp.StatusCode/100 == 2, declined(&providers.StatusError{Status: resp.StatusCode}):
		p.dialect.Store(plain)
	}
}

// extension calls an endpoint that only an extended runner has. Whatever a
// plain one makes of it is ErrUnsupported.
func (p *Provider) extension(ctx context.Context, method, path string, reply any) error {
	if p.dialect.Load() == plain {
		return providers.ErrUnsupported
	}
	err := p.call(ctx, method, path, "", nil, reply)
	if p.dialect.Load() == plain {
		return providers.ErrUnsupported
	}
	return err
}

// Adopt implements providers.Adopter. Only the runner's word that it has fenced
// the key means that nothing started; no HTTP status does.
func (p *Provider) Adopt(ctx context.Context, job providers.Job) (providers.Handle, error) {
	var reply contract.Adoption
	switch err := p.extension(ctx, http.MethodPost, contract.Path("keys", job.Key, "adopt"), &reply); {
	case errors.Is(err, providers.ErrRefused) && p.dialect.Load() != extended:
		return providers.Handle{}, providers.ErrUnsupported
	case err != nil:
		return providers.Handle{}, err
	case reply.Fenced:
		return providers.Handle{}, providers.ErrUnknownRun
	}
	return p.handle(reply.Started)
}

// OffersEvents implements providers.Negotiator.
func (p *Provider) OffersEvents() bool { return p.dialect.Load() == extended }

// Stream implements providers.Streamer. The runner holds each request until
// there is news.
func (p *Provider) Stream(ctx context.Context, h providers.Handle, cursor string, emit providers.Emit) error {
	if h.RunID == "" { // an extended runner always names the run
		return providers.ErrUnsupported
	}
	for cursor = cmp.Or(cursor, contract.FirstCursor); ; {
		var page contract.Events
		if err := p.extension(ctx, http.MethodGet, runPath(h, "events", cursor), &page); err != nil {
			return err
		}
		if page.Cursor == cursor {
			return nil
		}
		if !p.validID(page.Cursor) {
			return errors.New("the runner's answer has no valid cursor")
		}
		if err := emit(page.Events, page.Cursor); err != nil || !page.More {
			return err
		}
		cursor = page.Cursor
	}
}

// fetchReport asks for the richest report that the runner gives.
func (p *Provider) fetchReport(ctx context.Context, h providers.Handle) (report contract.Report, rich bool, err error) {
	if !p.OffersEvents() {
		if err := p.call(ctx, http.MethodGet, runPath(h), "", nil, &report.Run); err != nil || !p.OffersEvents() {
			return report, false, err
		}
	}
	err = p.extension(ctx, http.MethodGet, runPath(h, "report"), &report)
	return report, true, err
}

// enrich adds what the extensions say to a report of version 1.
func enrich(report *providers.Report, from contract.Report) {
	report.SelfTimed, report.Usage, report.Stalled = true, from.Usage, from.Reason
	report.Question = from.Attention == models.AttentionQuestion
	if from.Attention == models.AttentionCapacity || from.Attention == models.AttentionUsageLimit {
		report.Waiting = from.Attention
	}
	if from.Diff != nil {
		report.Diff = &from.Diff.Diff
		report.Diff.Patch = string(from.Diff.Patch)
	}
}
