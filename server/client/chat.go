package client

import (
	"context"
	"net/http"
	"net/url"

	"bdx/server/api"
)

// Locate returns the projects and missions that an id can mean.
func (c *Client) Locate(ctx context.Context, q api.LocateQuery) (api.Places, error) {
	return call[api.Places](ctx, c, http.MethodGet, "/api/locate"+query(q), nil)
}

// NewChatCode returns a code that links a chat user to the caller's account.
func (c *Client) NewChatCode(ctx context.Context) (api.ChatCode, error) {
	return call[api.ChatCode](ctx, c, http.MethodPost, "/api/chat/codes", nil)
}

// ChatLinks lists the linked chat users.
func (c *Client) ChatLinks(ctx context.Context) (api.ChatLinks, error) {
	return call[api.ChatLinks](ctx, c, http.MethodGet, "/api/chat/links", nil)
}

// UnlinkChat removes a chat user's link.
func (c *Client) UnlinkChat(ctx context.Context, id string) (api.Done, error) {
	return call[api.Done](ctx, c, http.MethodDelete, "/api/chat/links/"+url.PathEscape(id), nil)
}
