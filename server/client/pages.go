package client

import (
	"cmp"
	"context"
	"net/http"

	"bdx/models"
	"bdx/server/api"
)

// Pages returns the selected pages.
func (c *Client) Pages(ctx context.Context, q api.PageQuery) (api.Pages, error) {
	return call[api.Pages](ctx, c, http.MethodGet, "/api/pages"+query(q), nil)
}

// CreatePage makes a page.
func (c *Client) CreatePage(ctx context.Context, in api.PageInput) (api.PageEnvelope, error) {
	return call[api.PageEnvelope](ctx, c, http.MethodPost, "/api/pages", in)
}

// Outline returns the page with a name or id, and its bullets.
func (c *Client) Outline(ctx context.Context, page string) (models.Outline, error) {
	return onPage[models.Outline](ctx, c, http.MethodGet, page, "", nil)
}

// DeletePage deletes a page.
func (c *Client) DeletePage(ctx context.Context, page string) (api.PageEnvelope, error) {
	return onPage[api.PageEnvelope](ctx, c, http.MethodDelete, page, "", nil)
}

// SetMetadata replaces a page's metadata.
func (c *Client) SetMetadata(ctx context.Context, page string, m models.Metadata) (api.PageEnvelope, error) {
	return onPage[api.PageEnvelope](ctx, c, http.MethodPut, page, "/metadata", m)
}

// EditPage changes one bullet. It names a new one, so that a resend adds no second.
func (c *Client) EditPage(ctx context.Context, page string, e models.Edit) (api.Edited, error) {
	if e.Op == models.EditInsert {
		e.Bullet = cmp.Or(e.Bullet, models.NewID("bl"))
	}
	return onPage[api.Edited](ctx, c, http.MethodPost, page, "/edits", e)
}

// PageHistory returns a stretch of a page's revisions.
func (c *Client) PageHistory(ctx context.Context, page string, at api.Page) (api.PageHistory, error) {
	return onPage[api.PageHistory](ctx, c, http.MethodGet, page, "/history"+query(at), nil)
}

// onPage looks a page's id up first, as a name may hold a slash.
func onPage[T any](ctx context.Context, c *Client, method, page, rest string, in any) (out T, err error) {
	if !models.IsPageID(page) {
		name, err := models.PageName(page)
		if err != nil {
			return out, err
		}
		found, err := c.Pages(ctx, api.PageQuery{Name: name})
		if err != nil {
			return out, err
		}
		page = found.Pages[0].ID
	}
	return call[T](ctx, c, method, "/api/pages/"+page+rest, in)
}
