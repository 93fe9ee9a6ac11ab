package config

import (
	"net"
	"net/url"
	"strings"
)

// CFAccess configures Cloudflare Access; an empty Issuer means none.
type CFAccess struct {
	Issuer   string `key:"issuer" as:"url"`
	Audience string `key:"audience"`
	// AllowedServiceTokenIDs are the Client IDs that may read the API.
	AllowedServiceTokenIDs []string `key:"allowed_service_token_ids"`
}

// IsLoopbackURL reports whether an address is on this machine, where plain
// http is safe.
func IsLoopbackURL(rawURL string) bool {
	u, err := url.Parse(rawURL)
	return err == nil && (strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback())
}

// IsSecureURL reports whether a secret may be sent to an address: by https, or
// by http on loopback.
func IsSecureURL(rawURL string) bool {
	u, err := url.Parse(rawURL)
	return err == nil && u.Hostname() != "" && (u.Scheme == "https" || u.Scheme == "http" && IsLoopbackURL(rawURL))
}
