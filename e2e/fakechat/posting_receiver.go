package fakechat

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"bdx/e2e/loopback"
)

// The credentials that a Receiver expects. Each holds the word canary, so that
// a test can look for them all at once.
const (
	PostingWebhookSecret = "canary-webhook-secret-5d1e"
	PostingSlackToken    = "xoxb-canary-slack-token-91c2"
	PostingClientID      = "1234567890.987654321"
	PostingClientSecret  = "canary-client-secret-77ab"
	PostingDiscordToken  = "canary-discord-token-03fe"
)

// Endpoint is the path at which a Receiver stands in for one service.
type Endpoint string

// The endpoints.
const (
	Webhook        Endpoint = "/hook/canary-path-4b8a"
	SlackBot       Endpoint = "/slack/api/chat.postMessage"
	SlackWebhook   Endpoint = "/slack/services/T1/B1/canary-path-c3d9"
	DiscordBot     Endpoint = "/discord/api/channels/{channel}/messages"
	DiscordWebhook Endpoint = "/discord/api/webhooks/1/canary-path-e6f0"
	Teams          Endpoint = "/teams/workflows/canary-path-a2b7"
)

// Post is a request that reached an endpoint.
type Post struct {
	Header http.Header
	Body   string
	At     time.Time
}

// Receiver stands in for every service that alerts are posted to. It refuses
// what breaks a service's documented limits, and shares no code with bdx.
type Receiver struct {
	*loopback.Server

	mu       sync.Mutex
	accepted map[Endpoint][]Post
	attempts map[Endpoint][]Post
	answers  map[Endpoint]http.HandlerFunc
	faults   []string
}

// StartReceiver starts a receiver on a free port.
func StartReceiver() *Receiver {
	r := &Receiver{accepted: map[Endpoint][]Post{}, attempts: map[Endpoint][]Post{}, answers: map[Endpoint]http.HandlerFunc{}}
	mux := http.NewServeMux()
	r.route(mux, Webhook, checkSignedWebhook, http.StatusNoContent, "")
	r.route(mux, SlackBot, checkSlackBot, http.StatusOK, `{"ok":true,"channel":"C1","ts":"1.000001"}`)
	r.route(mux, SlackWebhook, checkSlackMessage, http.StatusOK, "ok")
	r.route(mux, DiscordBot, checkDiscordBot, http.StatusOK, `{"id":"1"}`)
	r.route(mux, DiscordWebhook, checkDiscordWebhook, http.StatusOK, `{"id":"1"}`)
	r.route(mux, Teams, checkTeams, http.StatusAccepted, "")
	mux.HandleFunc("GET /slack/oauth/v2/authorize", consentToInstall)
	mux.HandleFunc("POST /slack/api/oauth.v2.access", exchangeInstallCode)
	r.Server = loopback.Serve(mux)
	return r
}

func (r *Receiver) route(mux *http.ServeMux, e Endpoint, check func(*http.Request, []byte) error, status int, answer string) {
	mux.HandleFunc("POST "+string(e), func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return
		}
		post := Post{Header: req.Header, Body: string(body), At: time.Now()}
		fault := check(req, body)

		r.mu.Lock()
		instead := r.answers[e]
		r.attempts[e] = append(r.attempts[e], post)
		if fault != nil {
			r.faults = append(r.faults, fmt.Sprintf("%s: %v", e, fault))
		} else if instead == nil {
			r.accepted[e] = append(r.accepted[e], post)
		}
		r.mu.Unlock()

		switch {
		case fault != nil:
			http.Error(w, fault.Error(), http.StatusBadRequest)
		case instead != nil:
			instead(w, req)
		default:
			w.WriteHeader(status)
			_, _ = io.WriteString(w, answer)
		}
	})
}

// URL returns an endpoint's address.
func (r *Receiver) URL(e Endpoint) string { return r.Origin() + string(e) }

// SlackAPI and DiscordAPI are the paths of the two bots' APIs, for URL.
const (
	SlackAPI   Endpoint = "/slack/api"
	DiscordAPI Endpoint = "/discord/api"
)

// Answer has a handler answer an endpoint's valid posts, which then do not
// count as accepted. nil ends that.
func (r *Receiver) Answer(e Endpoint, instead http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers[e] = instead
}

// Accepted returns the posts that an endpoint has accepted, oldest first.
func (r *Receiver) Accepted(e Endpoint) []Post {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.accepted[e])
}

// Attempts returns every post that has reached an endpoint, oldest first.
func (r *Receiver) Attempts(e Endpoint) []Post {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.attempts[e])
}

// Faults says why each refused post was refused.
func (r *Receiver) Faults() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.faults)
}

func checkSignedWebhook(req *http.Request, body []byte) error {
	mac := hmac.New(sha256.New, []byte(PostingWebhookSecret))
	mac.Write(body)
	if req.Header.Get("X-Bdx-Signature") != "sha256="+hex.EncodeToString(mac.Sum(nil)) {
		return errors.New("the signature is wrong")
	}
	return nil
}
