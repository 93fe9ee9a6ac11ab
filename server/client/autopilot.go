package client

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"bdx/models"
	"bdx/server/api"
)

// PlanAutopilot returns the order in which an autopilot would take issues.
func (c *Client) PlanAutopilot(ctx context.Context, project string, sel models.Selection) (api.Plan, error) {
	return call[api.Plan](ctx, c, http.MethodPost, "/api/projects/"+url.PathEscape(project)+"/autopilot/plan", sel)
}

// StartAutopilot starts one, under a new key if the request has none.
func (c *Client) StartAutopilot(ctx context.Context, project string, req api.AutopilotRequest) (api.Autopilot, error) {
	req.IdempotencyKey = cmp.Or(req.IdempotencyKey, NewKey())
	return call[api.Autopilot](ctx, c, http.MethodPost, "/api/projects/"+url.PathEscape(project)+"/autopilot", req)
}

// Autopilots lists the latest autopilots.
func (c *Client) Autopilots(ctx context.Context, q api.AutopilotQuery) (api.Autopilots, error) {
	return call[api.Autopilots](ctx, c, http.MethodGet, "/api/autopilots"+query(q), nil)
}

// Autopilot returns an autopilot, given its id or its project's.
func (c *Client) Autopilot(ctx context.Context, id string) (api.Autopilot, error) {
	return call[api.Autopilot](ctx, c, http.MethodGet, "/api/autopilots/"+url.PathEscape(id), nil)
}

// SteerAutopilot takes one of api.AutopilotActions.
func (c *Client) SteerAutopilot(ctx context.Context, id, action string) (api.Autopilot, error) {
	return call[api.Autopilot](ctx, c, http.MethodPost, "/api/autopilots/"+url.PathEscape(id)+"/"+action, nil)
}

// Budget returns the budget of a mission, an autopilot, or a project today.
func (c *Client) Budget(ctx context.Context, holder string) (api.AllowanceEnvelope, error) {
	return call[api.AllowanceEnvelope](ctx, c, http.MethodGet, "/api/budgets/"+url.PathEscape(holder), nil)
}

// SetBudget changes the limits that b sets.
func (c *Client) SetBudget(ctx context.Context, holder string, b models.Budget) (api.AllowanceEnvelope, error) {
	return call[api.AllowanceEnvelope](ctx, c, http.MethodPut, "/api/budgets/"+url.PathEscape(holder), b)
}
