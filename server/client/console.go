package client

import (
	"context"
	"net/http"
	"net/url"

	"bdx/models"
	"bdx/server/api"
)

// Status returns the service's health.
func (c *Client) Status(ctx context.Context) (api.Status, error) {
	return call[api.Status](ctx, c, http.MethodGet, "/api/status", nil)
}

// Console returns the operator's view.
func (c *Client) Console(ctx context.Context) (api.Console, error) {
	return call[api.Console](ctx, c, http.MethodGet, "/api/console", nil)
}

// Arm turns dispatch on or off for every project.
func (c *Client) Arm(ctx context.Context, armed bool) (api.Arming, error) {
	return call[api.Arming](ctx, c, http.MethodPut, "/api/console/dispatch", api.Arming{Armed: &armed})
}

// Allow sets which kinds of dispatch a project takes.
func (c *Client) Allow(ctx context.Context, projectID string, allow models.Allow) (api.ProjectChange, error) {
	return c.change(ctx, http.MethodPut, projectID, "allow", allow)
}

// SetProvider picks a project's provider; "" is the default.
func (c *Client) SetProvider(ctx context.Context, projectID, provider string) (api.ProjectChange, error) {
	return c.change(ctx, http.MethodPut, projectID, "provider", api.ProviderInput{Provider: provider})
}

// SetMap sets a project's checkout for op, which is OpTackle or OpFile.
func (c *Client) SetMap(ctx context.Context, projectID string, op models.Operation, repo models.RepositoryInput) (api.ProjectChange, error) {
	return c.change(ctx, http.MethodPut, projectID, string(op)+"-map", repo)
}

// ClearMap undoes SetMap.
func (c *Client) ClearMap(ctx context.Context, projectID string, op models.Operation) (api.ProjectChange, error) {
	return c.change(ctx, http.MethodDelete, projectID, string(op)+"-map", nil)
}

func (c *Client) change(ctx context.Context, method, projectID, setting string, in any) (api.ProjectChange, error) {
	return call[api.ProjectChange](ctx, c, method, "/api/console/projects/"+url.PathEscape(projectID)+"/"+setting, in)
}
