// Package devin runs agents as Devin sessions, on version 3 of its API.
//
// That API has neither runs nor idempotency keys. So a launch tags its session
// and a follow-up signs its message, and those marks are how each is found again.
package devin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"bdx/activities/providers"
	"bdx/config"
	"bdx/models"
)

// ID is the provider's name in configuration.
const ID = "devin"

// settleTime is how long after its claim a request may yet show at Devin. It
// is four times what waiting for the budget and sending can take.
const settleTime = 2 * time.Minute

const cancelledTag = "bdx-cancelled"

var idPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,128}$`)

// Provider is a client of one Devin organization.
type Provider struct {
	api *api
	cfg config.Devin
}

// New returns the provider, or a *providers.InactiveError.
func New(cfg config.Devin) (*Provider, error) {
	base, err := providers.ParseBaseURL(cfg.URL)
	switch {
	case err != nil:
		return nil, &providers.InactiveError{ID: ID, Code: "devin_url_invalid", Reason: "BDX_DISPATCH_DEVIN_URL " + err.Error()}
	case !idPattern.MatchString(cfg.OrgID):
		return nil, &providers.InactiveError{ID: ID, Code: "devin_org_missing", Reason: "BDX_DISPATCH_DEVIN_ORG_ID must give the organization's id, such as org-abc123"}
	case !cfg.APIKey.Configured():
		return nil, &providers.InactiveError{ID: ID, Code: "devin_key_missing", Reason: "BDX_DISPATCH_DEVIN_API_KEY or its _FILE form must give a service user's key"}
	}
	return &Provider{cfg: cfg, api: &api{
		sessions: base.String() + "/v3/organizations/" + cfg.OrgID + "/sessions",
		key:      cfg.APIKey,
		client:   providers.NewHTTPClient(),
		budget:   rate.NewLimiter(rate.Limit(cfg.RequestsPerSecond), cfg.RequestsPerSecond),
	}}, nil
}

// Info implements providers.Provider.
func (*Provider) Info() models.ProviderInfo { return models.ProviderInfo{ID: ID, Label: "Devin"} }

// ShareBudget implements providers.BudgetSharer.
func (p *Provider) ShareBudget(machines int) {
	providers.Share(p.api.budget, p.cfg.RequestsPerSecond, machines)
}

// RequestsPerSecond implements providers.Budgeted. A poll is two requests: the
// session, and its messages.
func (p *Provider) RequestsPerSecond() int { return p.cfg.RequestsPerSecond / 2 }

// Launch implements providers.Provider.
func (p *Provider) Launch(ctx context.Context, job providers.Job) (providers.Handle, error) {
	body := newSession{Prompt: job.Prompt, Title: job.Name, Tags: []string{"bdx", launchTag(job)}, MaxACU: p.cfg.MaxACU}
	if repo := job.Repository; repo != nil {
		body.Prompt += "\n\n" + checkout(*repo)
		if name, ok := strings.CutPrefix(repo.URL, "https://github.com/"); ok {
			body.Repos = []string{strings.TrimSuffix(name, ".git")}
		}
	}
	var s session
	if err := p.api.call(ctx, http.MethodPost, "", body, &s); err != nil {
		return providers.Handle{}, err
	}
	return p.launched(s)
}

// checkout says in words what the API has no fields for.
func checkout(repo models.Repository) string {
	landing := "Open no pull request."
	if repo.AutoCreatePR {
		landing = "Open a pull request with your work."
	}
	return fmt.Sprintf("Work in the repository %s, starting from %s. %s", repo.URL, repo.Ref, landing)
}

func launchTag(job providers.Job) string { return "bdx-" + job.Key }

func (p *Provider) launched(s session) (providers.Handle, error) {
	// Ids are stored as they are, so one that echoes the key is refused.
	if key, _ := p.cfg.APIKey.Value(); !idPattern.MatchString(s.ID) || strings.Contains(s.ID, key) {
		return providers.Handle{}, errors.New("the answer from Devin has no valid session_id")
	}
	return providers.Handle{AgentID: s.ID, AgentURL: s.URL, RunID: string(firstRun)}, nil
}

// FollowUp implements providers.FollowUpper. A message wakes a sleeping session.
func (p *Provider) FollowUp(ctx context.Context, job providers.Job) (providers.Handle, error) {
	h := followUpHandle(job)
	s, err := p.api.session(ctx, h.AgentID)
	switch {
	case errors.Is(err, providers.ErrRefused), errors.Is(err, providers.ErrNotSent):
		return h, err
	case errors.Is(err, providers.ErrUnknownRun), err == nil && s.over():
		return h, fmt.Errorf("%w: the Devin session has ended and cannot be resumed; retry to start a new one", providers.ErrRefused)
	case err != nil:
		return h, fmt.Errorf("%w: %w", providers.ErrNotSent, err)
	}
	text := job.Prompt + "\n\n" + run(h.RunID).signature()
	return h, p.api.call(ctx, http.MethodPost, sessionPath(h.AgentID)+"/messages", newMessage{text}, nil)
}

func followUpHandle(job providers.Job) providers.Handle {
	h := job.Previous
	h.RunID = string(followUpRun(job))
	return h
}

// Adopt implements providers.Adopter. A request cannot be called back, so its
// absence counts only once it has had settleTime to show.
func (p *Provider) Adopt(ctx context.Context, job providers.Job) (providers.Handle, error) {
	settled := time.Since(job.ClaimedAt) > settleTime
	if job.Previous.AgentID == "" {
		tag := launchTag(job)
		found, err := list[session](ctx, p.api, "", url.Values{"tags": {tag}})
		if err != nil {
			return providers.Handle{}, err
		}
		if i := slices.IndexFunc(found, func(s session) bool { return s.Parent == "" && slices.Contains(s.Tags, tag) }); i >= 0 {
			return p.launched(found[i])
		}
	} else {
		h := followUpHandle(job)
		if _, delivered, err := p.replies(ctx, h); err != nil || delivered {
			return h, err
		}
	}
	if !settled {
		return providers.Handle{}, errors.New("the request may still be on its way to Devin")
	}
	return providers.Handle{}, providers.ErrUnknownRun
}

// Cancel implements providers.Canceller. It ends the session for good, so one
// that has stopped by itself is left open to follow-ups.
func (p *Provider) Cancel(ctx context.Context, h providers.Handle) error {
	if report, err := p.Status(ctx, h); err != nil || report.Status.Final() {
		return err
	}
	// The tag only tells this exit from others; the session must stop regardless.
	_ = p.api.call(ctx, http.MethodPost, sessionPath(h.AgentID)+"/tags", newTags{[]string{cancelledTag}}, nil)
	return unknownIfAbsent(p.api.call(ctx, http.MethodDelete, sessionPath(h.AgentID), nil, nil))
}
