package auth

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/config"
	"bdx/models"
	"bdx/server/auth/accesstest"
)

func TestAccessChecksEveryClaim(t *testing.T) {
	team := accesstest.Start(t)
	access, err := NewAccess(team.Config)
	require.NoError(t, err)
	changed := func(change func(*accesstest.Claims)) string {
		claims := team.Person()
		change(&claims)
		return team.Sign(t, claims)
	}
	person := team.Sign(t, team.Person())
	for assertion, reason := range map[string]string{
		"":      "assertion_missing",
		"a.b.c": "assertion_malformed",
		"eyJhbGciOiJub25lIn0." + strings.Split(person, ".")[1] + ".":           "assertion_malformed", // alg: none
		accesstest.Start(t).Sign(t, team.Person()):                             "signature_invalid",
		changed(func(c *accesstest.Claims) { c.Issuer += "/other" }):           "issuer_mismatch",
		changed(func(c *accesstest.Claims) { c.Audience = []string{"other"} }): "audience_mismatch",
		changed(func(c *accesstest.Claims) { c.Expiry = 0 }):                   "time_claims_invalid",
		changed(func(c *accesstest.Claims) { c.Expiry = c.NotBefore - 600 }):   "time_claims_invalid",
		changed(func(c *accesstest.Claims) { c.NotBefore += 600 }):             "time_claims_invalid",
		team.Sign(t, team.Service("")):                                         "service_token_not_allowlisted",
		team.Sign(t, team.Service(strings.ToUpper(accesstest.ClientID))):       "service_token_not_allowlisted",
	} {
		_, err := access.Verify(t.Context(), assertion)
		assert.EqualError(t, err, reason)
	}

	service, err := access.Verify(t.Context(), changed(func(c *accesstest.Claims) { c.ClientID = accesstest.ClientID }))
	require.NoError(t, err)
	assert.Nil(t, service, "a person still has to sign in")
	service, err = access.Verify(t.Context(), team.Sign(t, team.Service(accesstest.ClientID)))
	require.NoError(t, err)
	assert.Equal(t, models.RoleReader, service.Role)
	assert.EqualValues(t, 1, team.Fetches.Load())
}

func TestAccessFollowsRotationWithFewFetches(t *testing.T) {
	team := accesstest.Start(t)
	access, err := NewAccess(team.Config)
	require.NoError(t, err)
	now := time.Now()
	access.now = func() time.Time { return now }
	// after tries an assertion several times, once time has passed.
	after := func(passed time.Duration, assertion string, fetches int) (err error) {
		now = now.Add(passed)
		for range 5 {
			_, err = access.Verify(t.Context(), assertion)
		}
		require.EqualValues(t, fetches, team.Fetches.Load())
		return err
	}
	old := team.Sign(t, team.Person())
	team.Down.Store(true)
	require.ErrorContains(t, after(0, old, 1), "keys_unavailable")
	team.Down.Store(false)
	require.NoError(t, after(keyPause, old, 2))

	team.Rotate(t, "second")
	fresh := team.Sign(t, team.Person())
	require.EqualError(t, after(0, fresh, 2), "key_unknown")
	require.NoError(t, after(keyPause, fresh, 3))

	team.Down.Store(true)
	require.NoError(t, after(keyLife, fresh, 4), "an outage keeps the known keys")
	team.Down.Store(false)
	team.Rotate(t, "third")
	require.EqualError(t, after(keyPause, fresh, 5), "key_unknown", "a withdrawn key is dropped")
}

func TestAccessIsNotHalfConfigured(t *testing.T) {
	for _, c := range []config.CFAccess{
		{Issuer: "https://team.example"}, {Audience: "tag"}, {AllowedServiceTokenIDs: []string{"id"}},
		{Issuer: "http://team.example", Audience: "tag"},
	} {
		_, err := NewAccess(c)
		assert.ErrorContains(t, err, "BDX_CF_ACCESS_ISSUER")
	}
}
