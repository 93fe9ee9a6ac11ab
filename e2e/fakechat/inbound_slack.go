package fakechat

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// The credentials of every SlackApp.
const (
	SlackSigningSecret = "slack-signing-secret-for-tests"
	SlackAppToken      = "xapp-1-for-tests"
)

// SlackApp is Slack as an app's commands and buttons meet it. A user is an id
// in team T1, or "TEAM/ID".
type SlackApp struct {
	*appServer
	uses map[string]int // of each response_url
}

// NewSlackApp starts a Slack that posts to the listener at inbound or, if that
// is "", uses Socket Mode.
func NewSlackApp(inbound string) *SlackApp {
	s := &SlackApp{newAppServer(inbound), map[string]int{}}
	s.Mux.HandleFunc("POST /api/apps.connections.open", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+SlackAppToken {
			fmt.Fprint(w, `{"ok":false,"error":"invalid_auth"}`)
			return
		}
		fmt.Fprintf(w, `{"ok":true,"url":%q}`, s.socketURL())
	})
	s.Mux.HandleFunc("GET /socket", s.serveSocket)
	s.Mux.HandleFunc("POST /respond/{id}", s.respond)
	return s
}

// Env implements App.
func (s *SlackApp) Env() []string {
	credential := "BDX_SLACK_SIGNING_SECRET=" + SlackSigningSecret
	if s.inbound == "" {
		credential = "BDX_SLACK_APP_TOKEN=" + SlackAppToken
	}
	return []string{"BDX_SLACK_API_URL=" + s.URL + "/api", credential}
}

// Command implements App. The line is sent as it is, so escape it as Slack would.
func (s *SlackApp) Command(user, line string) Event {
	id := rand.Text()
	team, user := slackMember(user)
	return Event{ID: id, payload: map[string]string{
		"command": "/bdx", "text": line, "team_id": team, "user_id": user, "user_name": "name of " + user,
		"trigger_id": id, "response_url": s.URL + "/respond/" + id,
	}}
}

// Click implements App.
func (s *SlackApp) Click(user, value string) Event {
	id := rand.Text()
	team, user := slackMember(user)
	return Event{ID: id, click: true, payload: map[string]any{
		"type": "block_actions", "team": map[string]string{"id": "T1"}, "user": map[string]string{"id": user, "team_id": team},
		"actions": []map[string]string{{"type": "button", "value": value}}, "trigger_id": id, "response_url": s.URL + "/respond/" + id,
	}}
}

func slackMember(user string) (team, id string) {
	if team, id, ok := strings.Cut(user, "/"); ok {
		return team, id
	}
	return "T1", user
}

// Deliver implements App.
func (s *SlackApp) Deliver(e Event) (string, error) {
	payload, err := json.Marshal(e.payload)
	if err != nil {
		return "", err
	}
	path, kind, form := "/echo/slack/interactivity", "interactive", url.Values{"payload": {string(payload)}}
	if !e.click {
		path, kind, form = "/echo/slack/commands", "slash_commands", url.Values{}
		for name, value := range e.payload.(map[string]string) {
			form.Set(name, value)
		}
	}
	var ack []byte
	if s.inbound != "" {
		ack, err = s.post(path, form.Encode(), SignSlack(form.Encode(), time.Now()))
	} else {
		ack, err = s.Push(fmt.Appendf(nil, `{"envelope_id":%q,"type":%q,"payload":%s}`, rand.Text(), kind, payload))
	}
	if err != nil || e.click {
		return "", err
	}
	text, err := slackReply(ack)
	if strings.HasPrefix(text, "Working on it") {
		text = ""
	}
	return text, err
}

// SignSlack returns the headers with which Slack would send body at a time.
func SignSlack(body string, at time.Time) http.Header {
	timestamp := strconv.FormatInt(at.Unix(), 10)
	mac := hmac.New(sha256.New, []byte(SlackSigningSecret))
	fmt.Fprintf(mac, "v0:%s:%s", timestamp, body)
	return http.Header{
		"Content-Type":              {"application/x-www-form-urlencoded"},
		"X-Slack-Request-Timestamp": {timestamp}, "X-Slack-Signature": {fmt.Sprintf("v0=%x", mac.Sum(nil))},
	}
}

type socketModeAck struct {
	ID      string          `json:"envelope_id"`
	Payload json.RawMessage `json:"payload"`
}

// Push sends a Socket Mode frame, and returns the payload of its acknowledgement.
func (s *SlackApp) Push(frame []byte) ([]byte, error) {
	var sent socketModeAck
	conn, err := s.socket()
	if err = cmp.Or(err, json.Unmarshal(frame, &sent)); err != nil {
		return nil, err
	}
	if err := conn.Write(context.Background(), websocket.MessageText, frame); err != nil {
		return nil, err
	}
	ack, err := s.receive("acknowledgement " + sent.ID)
	return []byte(ack), err
}

// Refresh asks bdx to connect anew, as Slack does every few hours.
func (s *SlackApp) Refresh() error {
	conn, err := s.socket()
	if err != nil {
		return err
	}
	s.detach(conn)
	return conn.Write(context.Background(), websocket.MessageText, []byte(`{"type":"disconnect","reason":"refresh_requested"}`))
}

func (s *SlackApp) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if !s.sound(err) || conn.Write(r.Context(), websocket.MessageText, []byte(`{"type":"hello"}`)) != nil {
		return
	}
	s.attach(conn)
	defer s.detach(conn)
	for {
		var ack socketModeAck
		if wsjson.Read(r.Context(), conn, &ack) != nil {
			return
		}
		s.box("acknowledgement " + ack.ID) <- string(ack.Payload)
	}
}

func (s *SlackApp) respond(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	body, _ := io.ReadAll(r.Body) // a short one fails to parse
	text, err := slackReply(body)
	s.mu.Lock()
	if s.uses[id]++; s.uses[id] > 5 {
		err = errors.New("used_url")
	}
	s.mu.Unlock()
	if !s.sound(err) {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.box("later " + id) <- text
}

// slackReply returns a reply's text if it fits, pings nobody, is private and
// leaves the clicked message in place.
func slackReply(body []byte) (string, error) {
	var reply struct {
		ResponseType    string `json:"response_type"`
		ReplaceOriginal *bool  `json:"replace_original"`
		Text            string `json:"text"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return "", err
	}
	switch n := utf8.RuneCountInString(reply.Text); {
	case n == 0 || n > 4000:
		return "", fmt.Errorf("a text of %d characters", n)
	case strings.ContainsAny(reply.Text, "<>"):
		return "", fmt.Errorf("a text that is not escaped: %s", reply.Text)
	case reply.ResponseType != "ephemeral" || reply.ReplaceOriginal == nil || *reply.ReplaceOriginal:
		return "", fmt.Errorf("a reply that is public, or replaces a message: %s", body)
	}
	return reply.Text, nil
}
