package client

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/coder/websocket"

	"bdx/server/api"
)

// Relay connects as the named host. The link lasts no longer than ctx.
func (c *Client) Relay(ctx context.Context, name string) (io.ReadWriteCloser, error) {
	dialing, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	//nolint:bodyclose // Dial has closed it, or made it the socket
	conn, res, err := websocket.Dial(dialing, c.base+"/api/hosts/"+url.PathEscape(name)+"/relay", &websocket.DialOptions{
		HTTPClient: c.http, HTTPHeader: http.Header{"Authorization": {"Bearer " + c.token}},
	})
	switch {
	case err == nil:
		return api.RelayLink(ctx, conn), nil
	case res == nil:
		return nil, c.unanswered(err)
	}
	return nil, c.refusal(res)
}
