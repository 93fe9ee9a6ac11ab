// Package access_test signs in to the built binary, by browser, CLI and API.
package access_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
	"bdx/server/auth/accesstest"
)

func TestMain(m *testing.M) { harness.Main(m) }

var linkPattern = regexp.MustCompile(`http://\S+/welcome#(\w+)`)

func start(t *testing.T, env ...string) harness.Site {
	dir, err := harness.WriteProject(t.TempDir(), 1)
	require.NoError(t, err)
	return harness.Start(t, dir, env...)
}

// printedLink returns the sign-in link that the server printed.
func printedLink(t *testing.T, site harness.Site) (link string) {
	harness.Eventually(t, func() error {
		if link = linkPattern.FindString(site.Log()); link == "" {
			return errors.New("no sign-in link is printed")
		}
		return nil
	})
	return link
}

func TestCredentialsOutliveACrashAndAreNotStored(t *testing.T) {
	t.Parallel()
	site := start(t)
	printedLink(t, site)
	ada, mel := site.Join(t, "ada", models.RoleAdmin), site.Join(t, "mel", models.RoleMember)
	token := strings.TrimSpace(site.CLI(t, "tokens", "mint", "ci", "--scope", "admin"))
	revoked := site.MintToken(t, "old", models.ScopeRead)
	site.CLI(t, "tokens", "revoke", "old")
	reset := linkPattern.FindStringSubmatch(site.CLI(t, "signin"))[1]
	invitation := linkPattern.FindStringSubmatch(site.CLI(t, "users", "invite"))[1]

	require.NoError(t, site.Restart())
	temporal := func(headers ...string) int {
		return site.HTTP(t, http.MethodGet, "/temporal/api/v1/namespaces", "", headers...).Status
	}
	assert.Equal(t, http.StatusOK, temporal(ada.Headers()...))
	assert.Equal(t, http.StatusOK, temporal("Authorization", "Bearer "+token))
	assert.Equal(t, http.StatusForbidden, temporal(mel.Headers()...))
	assert.Equal(t, http.StatusUnauthorized, temporal("Authorization", "Bearer "+revoked))

	site.CLI(t, "users", "role", "mel", "admin")
	assert.Equal(t, http.StatusOK, temporal(mel.Headers()...))
	site.CLI(t, "users", "remove", "mel")
	assert.Equal(t, http.StatusUnauthorized, temporal(mel.Headers()...))
	assert.Regexp(t, `ada +admin`, site.CLI(t, "users"))
	assert.Regexp(t, `ci +admin +admin`, site.CLI(t, "tokens"))
	assert.Regexp(t, `admin +user.remove +mel`, site.CLI(t, "audit"))
	assert.Len(t, linkPattern.FindAllString(site.Log(), -1), 1, "a start prints no link once there is an admin")

	written := site.Log()
	for _, name := range []string{"bdx.db", "bdx.db-wal"} {
		data, err := os.ReadFile(filepath.Join(site.DataDir, name))
		require.NoError(t, err)
		written += string(data)
	}
	for _, secret := range []string{token, reset, invitation, ada.Cookie.Value, harness.Password} {
		assert.False(t, strings.Contains(written, secret), "%s was written down", secret)
	}
}

func TestBehindCloudflareAccess(t *testing.T) {
	t.Parallel()
	team := accesstest.Start(t)
	site := start(t, "BDX_CF_ACCESS_ISSUER="+team.Config.Issuer+"/", "BDX_CF_ACCESS_AUDIENCE="+team.Config.Audience,
		"BDX_CF_ACCESS_ALLOWED_SERVICE_TOKEN_IDS=spare.access, "+accesstest.ClientID)
	as := func(clientID string) harness.Response {
		return site.HTTP(t, http.MethodGet, "/api/projects", "", "Authorization", "", "Cf-Access-Jwt-Assertion", team.Sign(t, team.Service(clientID)))
	}
	assert.Contains(t, as(accesstest.ClientID).Body, harness.Project)
	assert.Equal(t, http.StatusForbidden, as("unlisted.access").Status)
	assert.Contains(t, site.Log(), "reason=service_token_not_allowlisted")
	assert.NotContains(t, site.Log(), "unlisted.access")

	console, err := site.Client.Console(t.Context())
	require.NoError(t, err, "the local CLI needs no assertion")
	assert.Equal(t, api.Access{Mode: "cloudflare", Issuer: team.Config.Issuer, ServiceTokens: 2}, console.Access)
}

func TestDemoRefusesUnlink(t *testing.T) {
	t.Parallel()
	site := harness.Prepare(t)
	site.Args = []string{"--demo", "--unlink", "shop"}
	assert.ErrorContains(t, site.Start(), "leave out --unlink")
}
