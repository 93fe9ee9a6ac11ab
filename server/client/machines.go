package client

import (
	"context"
	"net/http"
	"net/url"

	"bdx/server/api"
)

// Machines lists the cluster's machines.
func (c *Client) Machines(ctx context.Context) (api.Machines, error) {
	return call[api.Machines](ctx, c, http.MethodGet, "/api/console/machines", nil)
}

// GiveUpMachine says that a machine which is gone will not return.
func (c *Client) GiveUpMachine(ctx context.Context, name string) (api.Machines, error) {
	return call[api.Machines](ctx, c, http.MethodPost, "/api/console/machines/"+url.PathEscape(name)+"/give-up", nil)
}
