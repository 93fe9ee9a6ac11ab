package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"bdx/server/inbound"
)

// pingEvery is how soon a dead connection is noticed, as after a laptop's sleep.
const pingEvery = 15 * time.Second

// tokenErrors are the refusals that only another token can mend.
var tokenErrors = []string{"invalid_auth", "not_authed", "not_allowed_token_type", "token_revoked", "token_expired", "missing_scope", "account_inactive"}

// envelope is a Socket Mode frame.
type envelope struct {
	ID      string          `json:"envelope_id"`
	Type    string          `json:"type"`
	Reason  string          `json:"reason"`
	Payload json.RawMessage `json:"payload"`
}

type acknowledgement struct {
	ID      string `json:"envelope_id"`
	Payload any    `json:"payload,omitempty"`
}

// Socket returns the Socket Mode connection, which needs no open port.
func (a *App) Socket() inbound.Connection {
	return inbound.Connection{Name: "Slack Socket Mode", Key: a.AppToken, Run: a.listen}
}

func (a *App) listen(ctx context.Context, token string, up func()) error {
	conn, err := a.dial(ctx, token)
	if err != nil {
		return err
	}
	defer conn.CloseNow() //nolint:errcheck // it is being given up
	alive, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(ping(alive, conn)) }()
	var answering sync.WaitGroup
	defer answering.Wait() // Slack takes acknowledgements for a while after it says "disconnect"

	for {
		var frame envelope
		if err := wsjson.Read(alive, conn, &frame); err != nil {
			return cmp.Or(context.Cause(alive), err)
		}
		switch {
		case frame.Type == "hello":
			up()
		case frame.Type == "disconnect":
			return fmt.Errorf("the connection was ended by Slack (%s)", frame.Reason)
		case frame.ID != "":
			answering.Go(func() {
				answer, err := a.handle(alive, frame)
				if err != nil {
					a.Router.Log.Warn("a Socket Mode frame was ignored", "error", err)
				}
				if err := wsjson.Write(alive, conn, acknowledgement{frame.ID, answer}); err != nil {
					stop(err)
				}
			})
		}
	}
}

func (a *App) dial(ctx context.Context, token string) (*websocket.Conn, error) {
	var opened struct {
		URL   string `json:"url"`
		Error string `json:"error"`
	}
	if err := a.remote().Call(ctx, http.MethodPost, a.API+"/apps.connections.open", "Bearer "+token, nil, &opened); err != nil {
		return nil, err
	}
	if slices.Contains(tokenErrors, opened.Error) {
		return nil, backoff.Permanent(fmt.Errorf("the app token was refused (%s); it needs to be an xapp- token with connections:write", opened.Error))
	}
	if opened.URL == "" {
		return nil, fmt.Errorf("no connection was offered (%.80s)", opened.Error)
	}
	return a.remote().Dial(ctx, opened.URL)
}

func (a *App) handle(ctx context.Context, frame envelope) (any, error) {
	delivery, err := inbound.Fixed(nil), error(nil)
	switch frame.Type {
	case "slash_commands":
		delivery, err = decode(frame.Payload, a.command)
	case "interactive":
		delivery, err = decode(frame.Payload, a.click)
	}
	if err != nil {
		return nil, err
	}
	return delivery.Handle(ctx)
}

func decode[T any](payload []byte, open func(T) (inbound.Delivery, error)) (inbound.Delivery, error) {
	var decoded T
	if json.Unmarshal(payload, &decoded) != nil {
		return inbound.Delivery{}, errMalformed
	}
	return open(decoded)
}

// ping returns once the connection stops answering, or ctx ends.
func ping(ctx context.Context, conn *websocket.Conn) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pingEvery):
		}
		limited, cancel := context.WithTimeout(ctx, pingEvery)
		err := conn.Ping(limited)
		cancel()
		if err != nil {
			return err
		}
	}
}
