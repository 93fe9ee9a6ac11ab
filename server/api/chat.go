package api

import (
	"time"

	"bdx/models"
)

// ChatCode is a one-time code that links a chat user to the caller's account.
type ChatCode struct {
	Code      string    `json:"code"`
	Account   string    `json:"account"`
	ExpiresAt time.Time `json:"expires_at"`
}

// ChatLinks lists linked chat users.
type ChatLinks struct {
	Links []models.ChatLink `json:"links"`
}

// Inbound says how outside services can reach bdx.
type Inbound struct {
	Listen      string         `json:"listen"`
	Routes      []InboundRoute `json:"routes"`
	Connections []InboundState `json:"connections"`
}

// InboundRoute is one route of the inbound listener.
type InboundRoute struct {
	Path      string `json:"path"`
	HasSecret bool   `json:"has_secret"`
}

// InboundState is how the listener, or a connection to a service, stands.
type InboundState struct {
	Name    string `json:"name"`
	State   string `json:"state" enum:"off,starting,on,down"`
	Problem string `json:"problem,omitempty"`
	// InstallURL is where to add the app to a server, while the connection is on.
	InstallURL string `json:"install_url,omitempty"`
}
