// Package accesstest stands in for Cloudflare Access: it serves signing keys on
// loopback, and issues tokens shaped as Cloudflare documents them.
package accesstest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/require"

	"bdx/config"
)

// ClientID is that of the allowed service token.
const ClientID = "0123abcd.access"

// Team is a Cloudflare team with one application.
type Team struct {
	Config config.CFAccess
	// Fetches counts the requests for keys, which fail while Down is set.
	Fetches atomic.Int64
	Down    atomic.Bool

	key atomic.Pointer[jose.JSONWebKey]
}

// Claims are the contents of a token.
type Claims struct {
	Issuer    string   `json:"iss"`
	Audience  []string `json:"aud"`
	Subject   string   `json:"sub"`
	ClientID  string   `json:"common_name,omitempty"`
	NotBefore int64    `json:"nbf,omitempty"`
	Expiry    int64    `json:"exp,omitempty"`
}

// Start serves a team's keys until the test ends.
func Start(t testing.TB) *Team {
	team := &Team{}
	team.Rotate(t, "first")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if team.Fetches.Add(1); team.Down.Load() || r.URL.Path != "/cdn-cgi/access/certs" {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{team.key.Load().Public()}}) // the reader will say
	}))
	t.Cleanup(server.Close)
	team.Config = config.CFAccess{Issuer: server.URL, Audience: "app-tag", AllowedServiceTokenIDs: []string{ClientID}}
	return team
}

// Rotate replaces the signing key.
func (team *Team) Rotate(t testing.TB, keyID string) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	team.key.Store(&jose.JSONWebKey{Key: key, KeyID: keyID, Algorithm: string(jose.RS256), Use: "sig"})
}

// Person returns the claims of a person, good for a day.
func (team *Team) Person() Claims {
	c := team.Service("")
	c.Subject, c.NotBefore = "a-person", time.Now().Unix()
	return c
}

// Service returns the claims of a service token, good for a day.
func (team *Team) Service(clientID string) Claims {
	return Claims{Issuer: team.Config.Issuer, Audience: []string{team.Config.Audience}, ClientID: clientID, Expiry: time.Now().Add(24 * time.Hour).Unix()}
}

// Sign returns a value for the header Cf-Access-Jwt-Assertion.
func (team *Team) Sign(t testing.TB, c Claims) string {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: team.key.Load()}, nil)
	require.NoError(t, err)
	token, err := jwt.Signed(signer).Claims(c).Serialize()
	require.NoError(t, err)
	return token
}
