package client

import (
	"context"
	"net/http"
	"net/url"

	"bdx/models"
	"bdx/server/api"
)

// SignInLink returns a link on which a user sets a password; see api.LinkInput.
func (c *Client) SignInLink(ctx context.Context, name string) (api.Link, error) {
	return call[api.Link](ctx, c, http.MethodPost, "/api/console/links", api.LinkInput{Name: name})
}

// Invite returns a link that makes an account with a role.
func (c *Client) Invite(ctx context.Context, role string) (api.Link, error) {
	return call[api.Link](ctx, c, http.MethodPost, "/api/console/invitations", api.RoleInput{Role: role})
}

// WithdrawInvitation makes an invitation's link useless.
func (c *Client) WithdrawInvitation(ctx context.Context, id string) (api.Done, error) {
	return call[api.Done](ctx, c, http.MethodDelete, "/api/console/invitations/"+url.PathEscape(id), nil)
}

// Users lists the people and the open invitations.
func (c *Client) Users(ctx context.Context) (api.Users, error) {
	return call[api.Users](ctx, c, http.MethodGet, "/api/console/users", nil)
}

// SetRole makes a user a member or an admin.
func (c *Client) SetRole(ctx context.Context, name, role string) (api.User, error) {
	return call[api.User](ctx, c, http.MethodPut, "/api/console/users/"+url.PathEscape(name)+"/role", api.RoleInput{Role: role})
}

// RemoveUser deletes an account.
func (c *Client) RemoveUser(ctx context.Context, name string) (api.Done, error) {
	return call[api.Done](ctx, c, http.MethodDelete, "/api/console/users/"+url.PathEscape(name), nil)
}

// Tokens lists the API tokens.
func (c *Client) Tokens(ctx context.Context) (api.Tokens, error) {
	return call[api.Tokens](ctx, c, http.MethodGet, "/api/console/tokens", nil)
}

// MintToken makes an API token.
func (c *Client) MintToken(ctx context.Context, name string, scope models.Scope) (api.NewToken, error) {
	return call[api.NewToken](ctx, c, http.MethodPost, "/api/console/tokens", api.TokenInput{Name: name, Scope: scope})
}

// RevokeToken ends an API token.
func (c *Client) RevokeToken(ctx context.Context, name string) (api.Done, error) {
	return call[api.Done](ctx, c, http.MethodDelete, "/api/console/tokens/"+url.PathEscape(name), nil)
}

// AuditLog returns a page of the audit log.
func (c *Client) AuditLog(ctx context.Context, page api.Page) (api.AuditLog, error) {
	return call[api.AuditLog](ctx, c, http.MethodGet, "/api/console/audit"+query(page), nil)
}
