// Package auth works out who is calling. What a caller may do is decided in
// package command.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"
	"time"

	"bdx/models"
	"bdx/models/store"
)

const (
	// TokenPrefix starts every API token, so that secret scanners can spot one.
	TokenPrefix = "bdx_"
	// recheckEvery bounds how long a stream outlives its session's expiry.
	recheckEvery = time.Minute
)

// NewSecret returns a random secret that starts with prefix, and its digest.
func NewSecret(prefix string) (secret, digest string) {
	secret = prefix + rand.Text() + rand.Text()
	return secret, Digest(secret)
}

// Digest returns what is stored in place of a random secret.
func Digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Credentials are what a request shows. An Authorization header, even a bad
// one, takes the place of the cookie.
type Credentials struct {
	Authorization string
	Cookie        string
}

// Authenticator identifies callers.
type Authenticator struct {
	// AdminToken is the bearer token in the data folder.
	AdminToken string
	Store      *store.Store
	// Access is nil unless Cloudflare Access is configured.
	Access *Access
}

// Identify returns the caller that shows c, or Unauthorized.
func (a *Authenticator) Identify(ctx context.Context, c Credentials) (models.Caller, error) {
	switch token := bearer(c.Authorization); {
	case a.IsOwner(c):
		return models.Owner, nil
	case strings.HasPrefix(token, TokenPrefix):
		t, err := a.Store.Read(ctx).APIToken(Digest(token))
		return t.Caller(), refuseUnknown(err, "the token is not valid")
	case token != "":
		return models.Caller{}, models.Errorf(models.Unauthorized, "the token is not valid")
	case c.Authorization == "" && c.Cookie != "":
		by, err := sessionCaller(a.Store.Read(ctx), c.Cookie)
		return by, refuseUnknown(err, "the session has ended; sign in again")
	}
	return models.Caller{}, models.Errorf(models.Unauthorized, "sign in, or send a token in the header Authorization: Bearer; admin.token in the data folder holds one")
}

// IsOwner reports whether c holds the token in the data folder.
func (a *Authenticator) IsOwner(c Credentials) bool {
	return a.AdminToken != "" && subtle.ConstantTimeCompare([]byte(bearer(c.Authorization)), []byte(a.AdminToken)) == 1
}

// Follow is Identify for a request that may last. The context it returns ends
// once the credentials are revoked or expire, or the caller's role changes.
// Call stop when the request is over, even after an error.
func (a *Authenticator) Follow(ctx context.Context, c Credentials) (_ context.Context, _ models.Caller, stop func(), _ error) {
	if a.IsOwner(c) {
		return ctx, models.Owner, func() {}, nil
	}
	changed, unsubscribe := a.Store.Subscribe(store.TopicAccess)
	by, err := a.Identify(ctx, c)
	if err != nil {
		return ctx, by, unsubscribe, err
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		defer unsubscribe()
		for recheck := time.Tick(recheckEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-changed:
			case <-recheck:
			}
			if now, err := a.Identify(ctx, c); err != nil || now != by {
				return
			}
		}
	}()
	return ctx, by, cancel, nil
}

func sessionCaller(r store.Reader, secret string) (models.Caller, error) {
	session, err := r.Session(Digest(secret))
	if err != nil {
		return models.Caller{}, err
	}
	user, err := r.User(session.UserID)
	by := user.Caller()
	by.SessionID = session.ID
	return by, err
}

func bearer(authorization string) string {
	if scheme, token, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func refuseUnknown(err error, message string) error {
	if models.CodeOf(err) == models.NotFound {
		return models.Errorf(models.Unauthorized, "%s", message)
	}
	return err
}
