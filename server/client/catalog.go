package client

import (
	"context"
	"net/http"
	"net/url"

	"bdx/server/api"
)

// Projects returns every project.
func (c *Client) Projects(ctx context.Context) (api.Projects, error) {
	return call[api.Projects](ctx, c, http.MethodGet, "/api/projects", nil)
}

// Issues returns a page of a project's issues.
func (c *Client) Issues(ctx context.Context, projectID string, q api.IssueQuery) (api.Issues, error) {
	return call[api.Issues](ctx, c, http.MethodGet, projectPath(projectID)+"/issues"+query(q), nil)
}

// Issue returns one issue in full.
func (c *Client) Issue(ctx context.Context, projectID, issueID string) (api.IssueEnvelope, error) {
	return call[api.IssueEnvelope](ctx, c, http.MethodGet, projectPath(projectID)+"/issues/"+url.PathEscape(issueID), nil)
}

// Ready returns a page of the issues that nothing blocks, across projects.
func (c *Client) Ready(ctx context.Context, q api.Page) (api.Ready, error) {
	return call[api.Ready](ctx, c, http.MethodGet, "/api/ready"+query(q), nil)
}
