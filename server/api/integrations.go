package api

import (
	"bdx/config"
	"bdx/models"
)

// Integrations is how alerts are set up, and how they have fared. It never
// holds a secret's value.
type Integrations struct {
	Channels  []Channel         `json:"channels"`
	Secrets   []SecretState     `json:"secrets"`
	CodeHosts []CodeHost        `json:"code_hosts"`
	Digest    models.DigestPlan `json:"digest"`
	// Failed holds the latest of the FailedTotal deliveries that wait for a person.
	Failed      []models.Delivery `json:"failed"`
	FailedTotal int               `json:"failed_total"`
	Recent      []models.Delivery `json:"recent"`
}

// Channel is a channel, and whether what it is sent is signed.
type Channel struct {
	models.Channel
	Signed bool `json:"signed,omitempty"`
}

// ChannelInput adds or replaces a channel. In a replacement, an empty Service,
// URL or Secret keeps its value.
type ChannelInput struct {
	Name     string             `json:"name"`
	Service  models.Service     `json:"service,omitempty"`
	Target   string             `json:"target,omitempty"`
	URL      string             `json:"url,omitempty"`
	Secret   string             `json:"secret,omitempty"`
	Projects []string           `json:"projects,omitempty"`
	Kinds    []models.AlertKind `json:"kinds,omitempty"`
}

// ChannelEnvelope answers a change to a channel.
type ChannelEnvelope struct {
	Channel Channel `json:"channel"`
}

// DeliveryEnvelope answers a change to a delivery.
type DeliveryEnvelope struct {
	Delivery models.Delivery `json:"delivery"`
}

// SecretState says where a secret comes from; Origin is absent if it is not set.
type SecretState struct {
	Name   string        `json:"name"`
	Origin config.Origin `json:"origin,omitempty"`
}

// SecretInput replaces a secret.
type SecretInput struct {
	Value string `json:"value"`
}
