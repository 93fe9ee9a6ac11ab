package client

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"bdx/server/api"
)

// Tools returns the catalog of tools.
func (c *Client) Tools(ctx context.Context) (api.Tools, error) {
	return call[api.Tools](ctx, c, http.MethodGet, "/api/tools", nil)
}

// CallTool calls a tool, making up an idempotency key if req has none.
func (c *Client) CallTool(ctx context.Context, req api.CallRequest) (api.CallEnvelope, error) {
	req.IdempotencyKey = cmp.Or(req.IdempotencyKey, NewKey())
	return call[api.CallEnvelope](ctx, c, http.MethodPost, "/api/calls", req)
}

// Call returns a run tree. With wait, it first gives the call some seconds to
// end or to need a person.
func (c *Client) Call(ctx context.Context, id string, wait bool) (api.CallEnvelope, error) {
	return call[api.CallEnvelope](ctx, c, http.MethodGet, "/api/calls/"+url.PathEscape(id)+query(api.WaitQuery{Wait: wait}), nil)
}

// Calls returns a stretch of the run trees.
func (c *Client) Calls(ctx context.Context, q api.CallQuery) (api.Calls, error) {
	return call[api.Calls](ctx, c, http.MethodGet, "/api/calls"+query(q), nil)
}

// CancelCall asks for a tool call to be stopped.
func (c *Client) CancelCall(ctx context.Context, id string) (api.CallEnvelope, error) {
	return call[api.CallEnvelope](ctx, c, http.MethodPost, "/api/calls/"+url.PathEscape(id)+"/cancel", nil)
}
