// Package webhook runs agents on a runner that speaks runner contract version 1.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"bdx/activities/providers"
	"bdx/activities/providers/webhook/contract"
	"bdx/config"
	"bdx/models"
)

// ID is the provider's name in configuration.
const ID = "webhook"

// Provider is a client of one runner.
type Provider struct {
	base   *url.URL
	secret config.Secret
	budget int
	client *providers.HTTPClient

	dialect atomic.Int32 // 0 until the runner has answered
}

// New returns the provider, or a *providers.InactiveError. A secret file that
// cannot be read leaves it active, and fails each launch.
func New(cfg config.Webhook) (*Provider, error) {
	base, err := providers.ParseBaseURL(cfg.URL)
	if err != nil {
		return nil, &providers.InactiveError{ID: ID, Code: "webhook_url_invalid", Reason: "BDX_DISPATCH_WEBHOOK_URL " + err.Error()}
	}
	if secret, err := cfg.Secret.Value(); !cfg.Secret.Configured() || err == nil && len(secret) < contract.MinSecret {
		return nil, &providers.InactiveError{ID: ID, Code: "webhook_secret_missing", Reason: fmt.Sprintf(
			"BDX_DISPATCH_WEBHOOK_SECRET or its _FILE form must give a secret of at least %d characters", contract.MinSecret)}
	}
	return &Provider{base: base, secret: cfg.Secret, budget: cfg.RequestsPerSecond, client: providers.NewHTTPClient()}, nil
}

// Info implements providers.Provider.
func (p *Provider) Info() models.ProviderInfo {
	return models.ProviderInfo{ID: ID, Label: "Webhook agent runner", MembersLaunch: true}
}

// RequestsPerSecond implements providers.Budgeted.
func (p *Provider) RequestsPerSecond() int { return p.budget }

// Launch implements providers.Provider.
func (p *Provider) Launch(ctx context.Context, job providers.Job) (providers.Handle, error) {
	body := contract.Launch{Version: contract.Version, Name: job.Name, Prompt: job.Prompt}
	if repo := job.Repository; repo != nil {
		body.AutoCreatePR = repo.AutoCreatePR
		body.Repository = &contract.Repository{URL: repo.URL, StartingRef: repo.Ref}
	}
	var reply contract.Started
	if err := p.call(ctx, http.MethodPost, "/agents", job.Key, body, &reply); err != nil {
		return providers.Handle{}, err
	}
	return p.handle(reply)
}

func (p *Provider) handle(reply contract.Started) (providers.Handle, error) {
	if !p.validID(reply.AgentID) {
		return providers.Handle{}, errors.New("the runner's answer has no valid agent_id")
	}
	h := providers.Handle{AgentID: reply.AgentID, AgentURL: string(reply.AgentURL)}
	if p.validID(string(reply.RunID)) { // otherwise Status asks for the latest run
		h.RunID = string(reply.RunID)
	}
	return h, nil
}

// FollowUp implements providers.FollowUpper.
func (p *Provider) FollowUp(ctx context.Context, job providers.Job) (providers.Handle, error) {
	h := job.Previous
	var reply contract.Started
	err := p.call(ctx, http.MethodPost, contract.Path("agents", h.AgentID, "runs"), job.Key, contract.FollowUp{Version: contract.Version, Prompt: job.Prompt}, &reply)
	if err != nil {
		return h, optional(err)
	}
	if h.RunID = string(reply.RunID); !p.validID(h.RunID) {
		return h, errors.New("the runner's answer has no valid run_id")
	}
	return h, nil
}

// Status implements providers.Provider.
func (p *Provider) Status(ctx context.Context, h providers.Handle) (providers.Report, error) {
	runID, err := p.runID(ctx, h)
	if err != nil || runID == "" {
		return providers.Report{Status: models.Launched}, err
	}
	h.RunID = runID
	run, rich, err := p.fetchReport(ctx, h)
	switch status := models.Status(run.Status); {
	case providers.HasStatus(err, http.StatusNotFound, http.StatusGone):
		return providers.Report{}, providers.ErrUnknownRun
	case err != nil:
		return providers.Report{}, err
	case status != models.Running && !status.Final():
		return providers.Report{}, errors.New("the runner's answer has no valid status")
	default:
		report := providers.Report{
			Status: status, RunID: runID, Summary: string(run.Summary), Error: string(run.Error),
			DurationMS: run.DurationMS.Value, PRURL: string(run.PRURL), IssueID: string(run.IssueID),
		}
		if rich {
			enrich(&report, run)
		}
		return report, nil
	}
}

// Cancel implements providers.Canceller.
func (p *Provider) Cancel(ctx context.Context, h providers.Handle) error {
	runID, err := p.runID(ctx, h)
	if err != nil {
		return err
	}
	if runID == "" {
		return errors.New("the agent has no run to cancel yet")
	}
	h.RunID = runID
	return optional(p.call(ctx, http.MethodPost, runPath(h, "cancel"), "", nil, nil))
}

func runPath(h providers.Handle, below ...string) string {
	return contract.Path("agents", h.AgentID, "runs", h.RunID) + contract.Path(below...)
}

// runID returns the handle's run id, or the agent's latest, or "" if it has none yet.
func (p *Provider) runID(ctx context.Context, h providers.Handle) (string, error) {
	if h.RunID != "" {
		return h.RunID, nil
	}
	var reply contract.Started
	err := p.call(ctx, http.MethodGet, contract.Path("agents", h.AgentID, "latest-run"), "", nil, &reply)
	switch {
	case providers.HasStatus(err, http.StatusNotFound):
		return "", nil
	case err != nil:
		return "", err
	case !p.validID(string(reply.RunID)):
		return "", errors.New("the runner's answer has no valid run_id")
	}
	return string(reply.RunID), nil
}

// call sends a signed request; key is set for one that starts a run.
func (p *Provider) call(ctx context.Context, method, path, key string, body, reply any) error {
	secret, err := p.secret.Value()
	if err != nil {
		return fmt.Errorf("%w: the webhook secret cannot be read", providers.ErrRefused)
	}
	var reason string
	err = p.client.Call(ctx, providers.Call{
		Method: method, URL: p.base.String() + path, Body: body, Reply: reply,
		Sign: func(req *http.Request, raw []byte) {
			contract.Sign(req, raw, secret)
			if key != "" {
				req.Header.Set(contract.HeaderKey, key)
			}
		},
		Answered: func(resp *http.Response) {
			p.learn(resp)
			reason, _ = url.PathUnescape(resp.Header.Get(contract.HeaderReason)) // "" if malformed
		},
	})
	if err != nil && reason != "" {
		return fmt.Errorf("%w: %s", err, config.NewScrubber(secret).Clean(reason, 500))
	}
	return err
}

// validID also refuses an id that echoes the secret, as ids are stored as they are.
func (p *Provider) validID(id string) bool {
	secret, _ := p.secret.Value()
	return contract.ValidID(id) && !strings.Contains(id, secret)
}

// declined reports whether err is how a runner declines an optional endpoint.
func declined(err error) bool {
	return providers.HasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented)
}

func optional(err error) error {
	if declined(err) {
		return providers.ErrUnsupported
	}
	return err
}
