package client

import (
	"context"
	"net/http"
	"net/url"

	"bdx/server/api"
)

const pluginsPath = "/api/console/plugins"

// Plugins lists the installed plugins.
func (c *Client) Plugins(ctx context.Context) (api.Plugins, error) {
	return call[api.Plugins](ctx, c, http.MethodGet, pluginsPath, nil)
}

// EnablePlugin switches a plugin on.
func (c *Client) EnablePlugin(ctx context.Context, name string) (api.Done, error) {
	return call[api.Done](ctx, c, http.MethodPost, pluginsPath+"/"+url.PathEscape(name)+"/enable", nil)
}

// DisablePlugin switches a plugin off.
func (c *Client) DisablePlugin(ctx context.Context, name string) (api.Done, error) {
	return call[api.Done](ctx, c, http.MethodPost, pluginsPath+"/"+url.PathEscape(name)+"/disable", nil)
}

// RemovePlugin uninstalls a plugin.
func (c *Client) RemovePlugin(ctx context.Context, name string) (api.Done, error) {
	return call[api.Done](ctx, c, http.MethodDelete, pluginsPath+"/"+url.PathEscape(name), nil)
}
