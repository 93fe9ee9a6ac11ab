package fakechat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// gatewaySession is guarded by its app's mutex.
type gatewaySession struct {
	sequence   int
	identified time.Time
	counts     GatewayCounts
	deaf       bool
}

// GatewayCounts counts what the gateway has been sent.
type GatewayCounts struct{ Identifies, Resumes, Heartbeats int }

// Counts returns what the gateway has been sent so far.
func (d *DiscordApp) Counts() GatewayCounts {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.gateway.counts
}

// GoDeaf leaves heartbeats unanswered until bdx connects anew.
func (d *DiscordApp) GoDeaf() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.gateway.deaf = true
}

// EndSession tells bdx that its session cannot be resumed.
func (d *DiscordApp) EndSession() error {
	conn, err := d.socket()
	if err != nil {
		return err
	}
	d.detach(conn)
	return conn.Write(context.Background(), websocket.MessageText, []byte(`{"op":9,"d":false}`))
}

func (d *DiscordApp) push(id string, interaction []byte) ([]byte, error) {
	conn, err := d.socket()
	if err == nil {
		err = d.dispatch(conn, "INTERACTION_CREATE", string(interaction))
	}
	if err != nil {
		return nil, err
	}
	callback, err := d.receive("callback " + id)
	return []byte(callback), err
}

func (d *DiscordApp) dispatch(conn *websocket.Conn, event, data string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.gateway.sequence++
	return conn.Write(context.Background(), websocket.MessageText, fmt.Appendf(nil, `{"op":0,"s":%d,"t":%q,"d":%s}`, d.gateway.sequence, event, data))
}

func (d *DiscordApp) serveGateway(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("v") != "10" || r.FormValue("encoding") != "json" {
		d.sound(errors.New("the gateway's version or encoding is missing"))
	}
	conn, err := websocket.Accept(w, r, nil)
	if !d.sound(err) {
		return
	}
	defer d.detach(conn)
	conn.SetReadLimit(4096)
	say := func(frame string) error { return conn.Write(r.Context(), websocket.MessageText, []byte(frame)) }
	for err = say(`{"op":10,"s":null,"t":null,"d":{"heartbeat_interval":2000}}`); err == nil; {
		var frame struct {
			Op   int             `json:"op"`
			Data json.RawMessage `json:"d"`
		}
		if wsjson.Read(r.Context(), conn, &frame) != nil {
			return
		}
		if frame.Op != 1 {
			err = d.admit(conn, frame.Op, frame.Data)
			continue
		}
		d.mu.Lock()
		d.gateway.counts.Heartbeats++
		deaf := d.gateway.deaf
		d.mu.Unlock()
		if !deaf {
			err = say(`{"op":11}`)
		}
	}
}

// admit answers an identify or a resume.
func (d *DiscordApp) admit(conn *websocket.Conn, op int, data []byte) error {
	var hello struct {
		Token      string            `json:"token"`
		Intents    *int              `json:"intents"`
		Properties map[string]string `json:"properties"`
		SessionID  string            `json:"session_id"`
		Sequence   int               `json:"seq"`
	}
	if json.Unmarshal(data, &hello) != nil || hello.Token != DiscordAppToken {
		return conn.Close(4004, "Authentication failed.")
	}
	var event string
	d.mu.Lock()
	switch g := &d.gateway; {
	case op == 2 && hello.Intents != nil && hello.Properties["os"] != "" && time.Since(g.identified) >= 4*time.Second:
		event, g.identified, g.deaf = "READY", time.Now(), false
		g.counts.Identifies++
	case op == 6 && hello.SessionID == "session" && hello.Sequence > 0 && hello.Sequence <= g.sequence:
		event, g.deaf = "RESUMED", false
		g.counts.Resumes++
	}
	d.mu.Unlock()
	if event == "" {
		d.sound(fmt.Errorf("opcode %d is malformed or came too soon", op))
		return conn.Close(4002, "Decode error.")
	}
	defer d.attach(conn)
	return d.dispatch(conn, event, fmt.Sprintf(`{"session_id":"session","resume_gateway_url":%q}`, d.socketURL()))
}
