package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"net/url"

	"bdx/models"
	"bdx/server/api"
)

// NewKey returns a fresh idempotency key.
func NewKey() string { return rand.Text() }

// Dispatch submits a request, under a fresh key if it has none.
func (c *Client) Dispatch(ctx context.Context, projectID string, req models.Request) (models.Record, error) {
	req.IdempotencyKey = cmp.Or(req.IdempotencyKey, NewKey())
	return c.record(ctx, http.MethodPost, projectPath(projectID)+"/dispatch", req)
}

// Get returns the current record of the mission m. Like every method that
// takes a record, it needs only m's ID and ProjectID.
func (c *Client) Get(ctx context.Context, m models.Record) (models.Record, error) {
	return c.record(ctx, http.MethodGet, missionPath(m), nil)
}

// Cancel asks for the mission's live run to be stopped.
func (c *Client) Cancel(ctx context.Context, m models.Record) (models.Record, error) {
	return c.record(ctx, http.MethodPost, missionPath(m)+"/cancel", nil)
}

// FollowUp starts a new run on a finished mission, under a fresh key if key is "".
func (c *Client) FollowUp(ctx context.Context, m models.Record, text, key string) (models.Record, error) {
	body := api.FollowUp{Text: text, IdempotencyKey: cmp.Or(key, NewKey())}
	return c.record(ctx, http.MethodPost, missionPath(m)+"/follow-up", body)
}

// Retry returns a new mission that repeats m. With no key it is m's one retry,
// however often it is asked for.
func (c *Client) Retry(ctx context.Context, m models.Record, key string) (models.Record, error) {
	return c.record(ctx, http.MethodPost, missionPath(m)+"/retry", api.Retry{IdempotencyKey: key})
}

// Turns returns the mission's conversation.
func (c *Client) Turns(ctx context.Context, m models.Record) ([]models.Turn, error) {
	answer, err := call[api.Turns](ctx, c, http.MethodGet, missionPath(m)+"/turns", nil)
	return answer.Turns, err
}

// Missions returns a page of missions, newest first.
func (c *Client) Missions(ctx context.Context, q api.MissionQuery) (api.Missions, error) {
	return call[api.Missions](ctx, c, http.MethodGet, "/api/missions"+query(q), nil)
}

func (c *Client) record(ctx context.Context, method, path string, in any) (models.Record, error) {
	answer, err := call[api.RequestEnvelope](ctx, c, method, path, in)
	return answer.Request, err
}

func projectPath(id string) string { return "/api/projects/" + url.PathEscape(id) }

func missionPath(m models.Record) string {
	return projectPath(m.ProjectID) + "/dispatch/" + url.PathEscape(m.ID)
}
