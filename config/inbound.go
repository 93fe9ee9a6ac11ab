package config

// Inbound configures the listener that outside services post to.
type Inbound struct {
	Listen          string `key:"listen" as:"address" default:"127.0.0.1:8765"`
	RateLimitPerMin int    `key:"rate_limit_per_min" default:"30" min:"0"`
}
