package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bdx/models"
	"bdx/models/plan"
	"bdx/models/store"
	"bdx/server/api"
)

const listedAutopilots = 50

// Autopilots lists the latest autopilots.
func (s *Service) Autopilots(ctx context.Context, by models.Caller, q api.AutopilotQuery) (list api.Autopilots, err error) {
	if err = by.Require(models.RoleReader); err == nil {
		list.Autopilots, err = s.Store.Read(ctx).Autopilots(q.ProjectID, listedAutopilots)
	}
	return list, err
}

// Autopilot returns how an autopilot stands, given its id or, for the latest
// of a project, that project's.
func (s *Service) Autopilot(ctx context.Context, by models.Caller, id string) (v api.Autopilot, err error) {
	r := s.Store.Read(ctx)
	a, err := findAutopilot(r, by, models.RoleReader, id)
	if err != nil {
		return v, err
	}
	if v.Autopilot, v.Issues = *a, a.Outcome; !a.State.Final() {
		survey, err := r.Survey(a)
		if err != nil {
			return v, err
		}
		v.Issues = survey.Nodes()
	}
	v.Counts, v.Take = plan.Count(v.Issues), plan.Take(a, v.Issues)
	v.Budget, err = r.Allowance(s.Config, a.ProjectID, a.ID)
	return v, err
}

// SteerAutopilot pauses, resumes or stops an autopilot; repeating that is
// harmless. A member may pause or stop one, and only an admin resumes it.
func (s *Service) SteerAutopilot(ctx context.Context, by models.Caller, id, action string) (api.Autopilot, error) {
	if !slices.Contains(api.AutopilotActions, action) {
		return api.Autopilot{}, models.Errorf(models.BadRequest, "an autopilot can %s", strings.Join(api.AutopilotActions, ", "))
	}
	least := models.RoleMember
	if action == "resume" {
		least = models.RoleAdmin
	}
	found, err := findAutopilot(s.Store.Read(ctx), by, least, id)
	if err != nil {
		return api.Autopilot{}, err
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.UpdateAutopilot(found.ID, func(a *models.Autopilot) error {
			before := a.State
			if err := steer(tx.Reader, a, by, action); err != nil || a.State == before {
				return err
			}
			return s.audit(tx, by, "autopilot."+action, a.ID, "")
		})
		return err
	})
	if err != nil {
		return api.Autopilot{}, err
	}
	return s.Autopilot(ctx, by, found.ID)
}

func steer(r store.Reader, a *models.Autopilot, by models.Caller, action string) error {
	switch {
	case action == "stop":
		a.Stop(by.Name)
	case a.State != models.AutopilotRunning && a.State != models.AutopilotPaused:
		return models.Errorf(models.Conflict, "the autopilot is %s; start another", a.State)
	case action == "pause" && a.State == models.AutopilotRunning:
		a.State, a.Reason = models.AutopilotPaused, "paused by "+by.Name
	case action == "resume" && a.State == models.AutopilotPaused:
		a.State, a.Reason, a.Failures = models.AutopilotRunning, "", 0
		return r.CheckPolicy(a.ProjectID, models.Request{Operation: models.OpTackle})
	}
	return nil
}

// DispatchFor is Dispatch for an autopilot, which lands the work itself.
// retryOf names the issue's mission that failed, if any.
func (s *Service) DispatchFor(ctx context.Context, a *models.Autopilot, issueID, key, retryOf string) (models.Record, error) {
	req := models.Request{Operation: models.OpTackle, IssueID: issueID, IdempotencyKey: key}
	m, _, err := s.dispatch(ctx, a.Caller(), a.ProjectID, req, retryOf, func(m *models.Mission) {
		m.Landing, m.AutopilotID, m.Base, m.Provider = models.LandByAutopilot, a.ID, a.Base, a.Provider
	})
	return m, err
}

func findAutopilot(r store.Reader, by models.Caller, least models.Role, id string) (*models.Autopilot, error) {
	if err := by.Require(least); err != nil {
		return nil, err
	}
	if id = strings.ToLower(id); !models.IsAutopilotID(id) {
		latest, err := r.Autopilots(id, 1)
		if len(latest) == 0 || id == "" {
			return nil, cmp.Or(err, models.Errorf(models.NotFound, "%.80q is no autopilot's id, nor that of a project that has had one", id))
		}
		id = latest[0].ID
	}
	return r.Autopilot(id)
}
