package command

import (
	"cmp"
	"context"
	"strings"

	"bdx/models"
	"bdx/models/store"
)

// Budget returns the limits and spending of a mission, an autopilot, or a project today.
func (s *Service) Budget(ctx context.Context, by models.Caller, holder string) (models.Allowance, error) {
	if err := by.Require(models.RoleReader); err != nil {
		return models.Allowance{}, err
	}
	r, holder := s.Store.Read(ctx), strings.ToLower(holder)
	projectID, err := projectOf(r, holder)
	if err != nil {
		return models.Allowance{}, err
	}
	return r.Allowance(s.Config, projectID, holder)
}

// SetBudget changes the limits that b sets; a project's for today only. Work
// that was parked at one goes on if it now can.
func (s *Service) SetBudget(ctx context.Context, by models.Caller, holder string, b models.Budget) (models.Allowance, error) {
	holder = strings.ToLower(holder)
	err := s.asAdmin(ctx, by, func(tx *store.Tx) error {
		if b == (models.Budget{}) {
			return models.Errorf(models.BadRequest, "give a limit above 0 for usd, tokens or minutes")
		}
		if _, err := projectOf(tx.Reader, holder); err != nil || b.Check() != nil {
			return cmp.Or(err, b.Check())
		}
		return cmp.Or(tx.SetBudget(holder, b), s.audit(tx, by, "budget.set", holder, b.String()))
	})
	if err != nil {
		return models.Allowance{}, err
	}
	return s.Budget(ctx, by, holder)
}

// SpentBudgets returns the budgets that keep a mission parked.
func (s *Service) SpentBudgets(ctx context.Context, by models.Caller, missionID string) (spent []models.Allowance, err error) {
	m, err := s.mission(ctx, by, models.RoleReader, missionID)
	if err != nil || m.Attention != models.AttentionBudget {
		return nil, err
	}
	all, err := s.Store.Read(ctx).Allowances(s.Config, m.Record)
	for _, a := range all {
		if a.Exhausted() != "" {
			spent = append(spent, a)
		}
	}
	return spent, err
}

// projectOf returns the project of a budget's holder, or NotFound.
func projectOf(r store.Reader, holder string) (string, error) {
	switch {
	case models.IsMissionID(holder):
		m, err := r.Mission(holder)
		return cmp.Or(m, &models.Mission{}).ProjectID, err
	case models.IsAutopilotID(holder):
		a, err := r.Autopilot(holder)
		return cmp.Or(a, &models.Autopilot{}).ProjectID, err
	}
	p, err := r.Project(holder)
	return p.ID, err
}
