package fakedevin

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// Creation is the body that made a session.
type Creation struct {
	Prompt      string   `json:"prompt"`
	Title       string   `json:"title"`
	Tags        []string `json:"tags"`
	Repos       []string `json:"repos"`
	MaxACULimit int      `json:"max_acu_limit"`
	// SecretIDs is nil if the body left it out.
	SecretIDs []string `json:"secret_ids"`
}

// Message is one item of a session's conversation.
type Message struct {
	EventID   string `json:"event_id"`
	Source    string `json:"source"`
	Message   string `json:"message"`
	CreatedAt int64  `json:"created_at"`
}

// Session is one Devin session. It begins as running and working.
type Session struct {
	ID      string // without the prefix that paths need
	Created Creation

	mu             sync.Mutex
	status, detail string
	tags           []string
	pulls          []pullRequest
	messages       []Message
}

type pullRequest struct {
	URL   string `json:"pr_url"`
	State string `json:"pr_state"`
}

type view struct {
	SessionID    string        `json:"session_id"`
	OrgID        string        `json:"org_id"`
	URL          string        `json:"url"`
	Status       string        `json:"status"`
	StatusDetail string        `json:"status_detail,omitempty"`
	Tags         []string      `json:"tags"`
	PullRequests []pullRequest `json:"pull_requests"`
}

// URL is the session's page. Nothing serves it.
func (s *Session) URL() string { return "https://devin.invalid/sessions/" + s.ID }

// Set gives the session a status and a status_detail.
func (s *Session) Set(status, detail string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status, s.detail = status, detail
}

// Say adds messages from Devin.
func (s *Session) Say(texts ...string) {
	for _, text := range texts {
		s.add("devin", text)
	}
}

// OpenPullRequest adds a pull request to the session.
func (s *Session) OpenPullRequest(url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pulls = append(s.pulls, pullRequest{url, "open"})
}

// Messages returns the conversation, oldest first.
func (s *Session) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]Message{}, s.messages...)
}

func (s *Session) add(source, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.messages = append(s.messages, Message{fmt.Sprint("event-", len(s.messages)), source, text, time.Now().Unix()})
}

func (s *Session) view() view {
	s.mu.Lock()
	defer s.mu.Unlock()
	return view{s.ID, Org, s.URL(), s.status, s.detail, slices.Clone(s.tags), append([]pullRequest{}, s.pulls...)}
}
