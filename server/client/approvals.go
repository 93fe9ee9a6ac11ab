package client

import (
	"context"
	"net/http"
	"net/url"

	"bdx/server/api"
)

// Approvals lists the approvals that wait for an answer.
func (c *Client) Approvals(ctx context.Context) (api.Approvals, error) {
	return call[api.Approvals](ctx, c, http.MethodGet, "/api/approvals", nil)
}

// Decide approves or denies an approval, given its id or its mission's.
func (c *Client) Decide(ctx context.Context, id string, approve bool) (api.ApprovalEnvelope, error) {
	action := "/deny"
	if approve {
		action = "/approve"
	}
	return call[api.ApprovalEnvelope](ctx, c, http.MethodPost, "/api/approvals/"+url.PathEscape(id)+action, nil)
}
