package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"bdx/config"
	"bdx/models"
)

const (
	// keyLife is how long the keys are used before they are fetched again.
	keyLife = time.Hour
	// keyPause is the least time between two fetches, whatever callers send.
	keyPause   = 30 * time.Second
	keyTimeout = 10 * time.Second
	maxKeys    = 1 << 20
)

// Access verifies the tokens that Cloudflare Access adds to the requests it admits.
type Access struct {
	issuer, audience string
	serviceTokens    []string
	now              func() time.Time

	keys     atomic.Pointer[keySet]
	fetching sync.Mutex // guards the rest
	tried    time.Time
	fetchErr error
}

type keySet struct {
	jose.JSONWebKeySet
	fetched time.Time
}

// NewAccess returns nil if Cloudflare Access is not configured, and an error
// if it is only in part.
func NewAccess(c config.CFAccess) (*Access, error) {
	switch {
	case c.Issuer == "" && c.Audience == "" && len(c.AllowedServiceTokenIDs) == 0:
		return nil, nil
	case c.Issuer == "" || c.Audience == "":
		return nil, errors.New("set both BDX_CF_ACCESS_ISSUER and BDX_CF_ACCESS_AUDIENCE, or no BDX_CF_ACCESS_ setting at all")
	case !config.IsSecureURL(c.Issuer):
		return nil, errors.New("BDX_CF_ACCESS_ISSUER must be an https address, such as https://TEAM.cloudflareaccess.com")
	}
	a := &Access{issuer: strings.TrimRight(c.Issuer, "/"), audience: c.Audience, serviceTokens: c.AllowedServiceTokenIDs, now: time.Now}
	a.keys.Store(&keySet{})
	return a, nil
}

// Verify checks a Cf-Access-Jwt-Assertion. It returns the caller if that is an
// allowed service token, and nil for a person, who has yet to sign in. An error
// is a reason to log, and holds nothing of the token.
func (a *Access) Verify(ctx context.Context, assertion string) (*models.Caller, error) {
	if assertion == "" {
		return nil, errors.New("assertion_missing")
	}
	token, err := jwt.ParseSigned(assertion, []jose.SignatureAlgorithm{jose.RS256})
	if err != nil {
		return nil, errors.New("assertion_malformed")
	}
	key, err := a.key(ctx, token.Headers[0].KeyID)
	if err != nil {
		return nil, err
	}
	var claims struct {
		jwt.Claims
		ClientID string `json:"common_name"`
	}
	switch {
	case token.Claims(key, &claims) != nil:
		return nil, errors.New("signature_invalid")
	case claims.Issuer != a.issuer:
		return nil, errors.New("issuer_mismatch")
	case !claims.Audience.Contains(a.audience):
		return nil, errors.New("audience_mismatch")
	case claims.Expiry == nil || claims.Validate(jwt.Expected{Time: a.now()}) != nil:
		return nil, errors.New("time_claims_invalid")
	case claims.Subject != "":
		return nil, nil
	case claims.ClientID == "" || !slices.Contains(a.serviceTokens, claims.ClientID):
		return nil, errors.New("service_token_not_allowlisted")
	}
	return &models.Caller{Name: "access:" + claims.ClientID, Role: models.RoleReader}, nil
}

// key returns the signing key with an id. While Cloudflare cannot be reached,
// the keys fetched last stay in use.
func (a *Access) key(ctx context.Context, id string) (jose.JSONWebKey, error) {
	known := a.keys.Load()
	if found := known.Key(id); len(found) > 0 && a.now().Sub(known.fetched) < keyLife {
		return found[0], nil
	}
	a.fetching.Lock()
	defer a.fetching.Unlock()
	if a.now().Sub(a.tried) >= keyPause {
		a.fetchErr = a.fetch(context.WithoutCancel(ctx)) // others wait for it too
		a.tried = a.now()
	}
	switch found := a.keys.Load().Key(id); {
	case len(found) > 0:
		return found[0], nil
	case a.fetchErr != nil:
		return jose.JSONWebKey{}, fmt.Errorf("keys_unavailable: %w", a.fetchErr)
	}
	return jose.JSONWebKey{}, errors.New("key_unknown")
}

func (a *Access) fetch(ctx context.Context) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, a.issuer+"/cdn-cgi/access/certs", nil)
	if err != nil {
		return err
	}
	direct := http.Client{Timeout: keyTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	res, err := direct.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", req.URL, res.Status)
	}
	keys := &keySet{fetched: a.now()}
	if err := json.NewDecoder(io.LimitReader(res.Body, maxKeys)).Decode(&keys.JSONWebKeySet); err != nil {
		return err
	}
	a.keys.Store(keys)
	return nil
}
