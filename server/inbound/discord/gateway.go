package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"bdx/server/inbound"
)

// The gateway's opcodes.
const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11
)

const (
	helloTimeout = 10 * time.Second
	// identifyGap is the least time that Discord allows between new sessions.
	identifyGap = 5 * time.Second
	// sessionsSpared are left of the day's allowance, since Discord resets the
	// token of a bot that exceeds it.
	sessionsSpared = 10
)

type frame[T any] struct {
	Op       int    `json:"op"`
	Data     T      `json:"d"`
	Sequence int64  `json:"s,omitempty"`
	Event    string `json:"t,omitempty"`
}

// gateway holds a session, which outlasts its connections.
type gateway struct {
	*App
	token      string
	identified time.Time
	session    struct {
		ID        string `json:"session_id"`
		ResumeURL string `json:"resume_gateway_url"`
	}
	sequence atomic.Pointer[int64]
	// unanswered is set from a heartbeat until Discord acknowledges it.
	unanswered atomic.Bool
	answering  sync.WaitGroup
}

// Gateway returns the gateway connection, which needs no open port. It asks
// for no intents, so Discord sends it no one's messages.
func (a *App) Gateway() inbound.Connection {
	var g gateway
	return inbound.Connection{Name: "Discord gateway", Key: a.BotToken, Run: func(ctx context.Context, token string, up func()) error {
		if g.token != token {
			g = gateway{App: a, token: token}
		}
		err := g.run(ctx, up)
		switch websocket.CloseStatus(err) {
		case 4004, 4010, 4011, 4012, 4013, 4014: // the token or the request is refused
			return backoff.Permanent(err)
		case 4003, 4007, 4009: // the session is over
			g.session.ID = ""
		}
		return err
	}}
}

func (g *gateway) run(ctx context.Context, up func()) error {
	conn, err := g.dial(ctx)
	if err != nil {
		return err
	}
	// With no closing handshake, the session stays open to be resumed.
	defer conn.CloseNow() //nolint:errcheck // it is being given up
	defer g.answering.Wait()
	alive, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	interval, err := g.greet(alive, conn)
	if err != nil {
		return err
	}
	g.answering.Go(func() { stop(g.keepAlive(alive, conn, interval)) })

	for err == nil {
		var f frame[json.RawMessage]
		if err := wsjson.Read(alive, conn, &f); err != nil {
			return cmp.Or(context.Cause(alive), err)
		}
		switch f.Op {
		case opDispatch:
			g.sequence.Store(&f.Sequence)
			err = g.dispatch(ctx, f, up)
		case opHeartbeat:
			err = g.beat(alive, conn)
		case opHeartbeatAck:
			g.unanswered.Store(false)
		case opReconnect, opInvalidSession:
			if f.Op == opInvalidSession && string(f.Data) != "true" {
				g.session.ID = ""
			}
			err = errors.New("a new connection was asked for by Discord")
		}
	}
	return err
}

func (g *gateway) dial(ctx context.Context) (*websocket.Conn, error) {
	connect := func(address string) (*websocket.Conn, error) {
		return g.remote().Dial(ctx, strings.TrimSuffix(address, "/")+"/?v=10&encoding=json")
	}
	if g.session.ID != "" {
		if conn, err := connect(g.session.ResumeURL); err == nil {
			return conn, nil
		}
		g.session.ID = ""
	}
	select {
	case <-time.After(time.Until(g.identified.Add(identifyGap))):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var offer struct {
		URL   string `json:"url"`
		Limit struct {
			Remaining    int `json:"remaining"`
			ResetAfterMS int `json:"reset_after"`
		} `json:"session_start_limit"`
	}
	if err := g.remote().Call(ctx, http.MethodGet, g.API+"/gateway/bot", "Bot "+g.token, nil, &offer); err != nil {
		return nil, err
	}
	if offer.Limit.Remaining <= sessionsSpared {
		return nil, fmt.Errorf("the day's gateway sessions are used up: %w", backoff.RetryAfter(offer.Limit.ResetAfterMS/1000+1))
	}
	return connect(offer.URL)
}

// greet starts or resumes the session, and returns how often to send heartbeats.
func (g *gateway) greet(ctx context.Context, conn *websocket.Conn) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, helloTimeout)
	defer cancel()
	var hello frame[struct {
		IntervalMS int64 `json:"heartbeat_interval"`
	}]
	if err := wsjson.Read(ctx, conn, &hello); err != nil {
		return 0, err
	}
	interval := time.Duration(hello.Data.IntervalMS) * time.Millisecond
	if hello.Op != opHello || interval <= 0 {
		return 0, errors.New("the gateway did not say hello")
	}
	if g.session.ID != "" {
		type resume struct {
			Token     string `json:"token"`
			SessionID string `json:"session_id"`
			Sequence  *int64 `json:"seq"`
		}
		return interval, send(ctx, conn, opResume, resume{g.token, g.session.ID, g.sequence.Load()})
	}
	type identify struct {
		Token      string            `json:"token"`
		Intents    int               `json:"intents"`
		Properties map[string]string `json:"properties"`
	}
	g.identified = time.Now()
	g.sequence.Store(nil)
	properties := map[string]string{"os": runtime.GOOS, "browser": "bdx", "device": "bdx"}
	return interval, send(ctx, conn, opIdentify, identify{Token: g.token, Properties: properties})
}

// keepAlive returns once a heartbeat goes unanswered, or ctx ends.
func (g *gateway) keepAlive(ctx context.Context, conn *websocket.Conn, interval time.Duration) error {
	g.unanswered.Store(false)
	for pause := rand.N(interval); ; pause = interval {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		if g.unanswered.Swap(true) {
			return errors.New("the gateway stopped answering")
		}
		if err := g.beat(ctx, conn); err != nil {
			return err
		}
	}
}

func (g *gateway) beat(ctx context.Context, conn *websocket.Conn) error {
	return send(ctx, conn, opHeartbeat, g.sequence.Load())
}

func (g *gateway) dispatch(ctx context.Context, f frame[json.RawMessage], up func()) error {
	switch f.Event {
	case "READY":
		up()
		return json.Unmarshal(f.Data, &g.session)
	case "RESUMED":
		up()
	case "INTERACTION_CREATE":
		g.answering.Go(func() {
			if err := g.answer(ctx, f.Data); err != nil {
				g.Router.Log.Warn("a Discord interaction was not answered", "error", err)
			}
		})
	}
	return nil
}

func (g *gateway) answer(ctx context.Context, payload []byte) error {
	var in interaction
	if json.Unmarshal(payload, &in) != nil {
		return errMalformed
	}
	delivery, err := g.delivery(in)
	if err != nil {
		return err
	}
	answer, err := delivery.Handle(ctx)
	if err != nil {
		return err
	}
	callback := g.API + "/interactions/" + url.PathEscape(in.ID) + "/" + url.PathEscape(in.Token) + "/callback"
	return g.remote().Call(ctx, http.MethodPost, callback, "", answer, nil)
}

func send[T any](ctx context.Context, conn *websocket.Conn, op int, data T) error {
	return wsjson.Write(ctx, conn, frame[T]{Op: op, Data: data})
}
