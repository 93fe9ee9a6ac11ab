package command

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"bdx/models"
	"bdx/models/store"
)

// Dispatch accepts a request and returns its mission, which is durable by
// then. A replay of an earlier request returns that one's mission with created
// false, whatever has changed since.
func (s *Service) Dispatch(ctx context.Context, by models.Caller, projectID string, req models.Request) (_ models.Record, created bool, err error) {
	return s.dispatch(ctx, by, projectID, req, "")
}

// Retry makes a new mission from a finished one's request, linked to it.
// Without a key a mission has one retry, which a repeated call returns.
func (s *Service) Retry(ctx context.Context, by models.Caller, missionID, key string) (_ models.Record, created bool, err error) {
	old, err := s.mission(ctx, by, models.RoleMember, missionID)
	if err != nil {
		return models.Record{}, false, err
	}
	if old.Operation == models.OpTask {
		return models.Record{}, false, models.Errorf(models.Conflict, "a tool call made this mission, and was approved once; call %s again", models.ToolDevinRun)
	}
	req := old.Request
	req.IdempotencyKey = cmp.Or(key, "retry:"+old.ID)
	return s.dispatch(ctx, by, old.ProjectID, req, old.ID)
}

func (s *Service) dispatch(ctx context.Context, by models.Caller, projectID string, req models.Request, retryOf string, adjust ...func(*models.Mission)) (_ models.Record, created bool, err error) {
	if err := cmp.Or(by.Require(models.RoleMember), req.Normalize()); err != nil {
		return models.Record{}, false, err
	}
	if err := s.redact(&req); err != nil {
		return models.Record{}, false, err
	}
	m := models.NewMission(by, projectID, "", req)
	m.RetryOf = retryOf
	for _, f := range adjust {
		f(m)
	}

	// A replay is answered before the issue is looked up, as that may be gone.
	earlier, err := replayOf(s.Store.Read(ctx), m)
	if earlier == nil && err == nil {
		err = s.describe(ctx, m)
	}
	if earlier == nil && err == nil {
		err = s.Store.Write(ctx, func(tx *store.Tx) (err error) {
			if earlier, err = replayOf(tx.Reader, m); earlier != nil || err != nil {
				return err
			}
			if err := s.accept(tx, m); err != nil {
				return err
			}
			if retryOf != "" {
				return s.audit(tx, by, "mission.retry", m.ID, "of "+retryOf)
			}
			return s.audit(tx, by, "mission.dispatch", m.ID, m.Errand()+" in "+projectID)
		})
	}
	switch {
	case err != nil:
		return models.Record{}, false, err
	case earlier != nil:
		return earlier.Record, false, nil
	}
	s.Workflows.Start(m.Record)
	return m.Record, true, nil
}

// redact keeps a secret that someone pasted out of the database and the prompt.
func (s *Service) redact(req *models.Request) error {
	req.MapText(s.Scrubber.Redact)
	if s.Scrubber.Finds(req.IdempotencyKey + " " + strings.Join(req.Labels, " ")) {
		return models.Errorf(models.BadRequest, "idempotency_key and labels must not hold one of bdx's secrets")
	}
	return nil
}

// replayOf returns the mission that m's key already made, if any, or Conflict
// if the key was used for something else.
func replayOf(r store.Reader, m *models.Mission) (*models.Mission, error) {
	earlier, err := r.MissionByKey(m.IdempotencyKey)
	if earlier == nil {
		return nil, err
	}
	if earlier.ProjectID != m.ProjectID || earlier.RetryOf != m.RetryOf || !reflect.DeepEqual(earlier.Request, m.Request) {
		return nil, models.Errorf(models.Conflict, "idempotency_key was already used for a different request")
	}
	return earlier, nil
}

// describe checks that m's project and issue exist, and gives it its title.
func (s *Service) describe(ctx context.Context, m *models.Mission) error {
	if m.Operation == models.OpFile {
		firstLine, _, _ := strings.Cut(m.Request.Notes, "\n")
		m.Title = s.Scrubber.Clean(cmp.Or(m.Request.Title, firstLine), models.MaxTitle)
		_, err := s.Store.Read(ctx).Project(m.ProjectID)
		return err
	}
	issue, err := s.findIssue(ctx, m.ProjectID, m.IssueID)
	m.IssueID, m.Title = issue.ID, issue.Title
	return err
}

// accept applies policy to a new mission, and stores it.
func (s *Service) accept(tx *store.Tx, m *models.Mission) error {
	if m.RetryOf != "" {
		old, err := tx.UpdateMission(m.RetryOf, func(_ *store.Tx, old *models.Mission) error {
			old.Dismissed = old.Dismissed || old.NeedsPerson()
			return nil
		})
		if err != nil {
			return err
		}
		if !old.Status.Final() {
			return models.Errorf(models.Conflict, "mission %s is still %s; only a finished one can be retried", old.ID, old.Status)
		}
	}
	policy, err := tx.Policy(m.ProjectID)
	if err != nil {
		return err
	}
	policy.Provider = cmp.Or(m.Provider, policy.Provider) // an autopilot keeps its own
	provider, err := s.providerFor(policy)
	if err != nil {
		return err
	}
	m.Provider = provider.ID
	if err := cmp.Or(tx.CheckPolicy(m.ProjectID, m.Request), s.Disk.Check()); err != nil {
		return err
	}
	return tx.CreateMission(m)
}

// providerFor returns the provider of a project's new missions, or Forbidden.
func (s *Service) providerFor(policy models.Policy) (models.ProviderInfo, error) {
	offered := s.offered()
	if len(offered) == 0 {
		return models.ProviderInfo{}, models.Errorf(models.Forbidden,
			"dispatch is off, as no provider is configured; put an agent such as Claude Code on PATH or set BDX_DISPATCH_PROVIDER, and restart bdx")
	}
	return s.provider(cmp.Or(policy.Provider, offered[0].ID))
}

// provider returns the active provider with the given id, or Forbidden.
func (s *Service) provider(id string) (models.ProviderInfo, error) {
	offered := s.offered()
	if models.IsPluginProvider(id) {
		offered = s.providers()
	}
	for _, p := range offered {
		switch {
		case p.ID != id:
		case p.Active():
			return p, nil
		default:
			return p, models.Errorf(models.Forbidden, "provider %s is inactive: %s", id, p.Reason)
		}
	}
	return models.ProviderInfo{}, models.Errorf(models.Forbidden, "provider %.40q is not configured", id)
}
