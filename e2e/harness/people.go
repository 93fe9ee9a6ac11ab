package harness

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/server/api"
)

// Password is that of every Person.
const Password = "a password for tests"

// Person is a signed-in user.
type Person struct {
	Name   string
	Cookie *http.Cookie
}

// Headers makes Site.HTTP act as the person's browser does.
func (p Person) Headers() []string {
	return []string{"Authorization", "", "Cookie", p.Cookie.Name + "=" + p.Cookie.Value, "X-Bdx-Request", "1"}
}

// Join invites someone with a role, accepts for them, and returns them signed in.
func (s Site) Join(t testing.TB, name string, role models.Role) Person {
	t.Helper()
	link, err := s.Client.Invite(t.Context(), role.String())
	require.NoError(t, err)
	_, secret, _ := strings.Cut(link.URL, "#")
	body, err := json.Marshal(api.Redemption{Secret: secret, Name: name, Password: Password})
	require.NoError(t, err)
	res := s.HTTP(t, http.MethodPost, "/api/auth/redeem", string(body), "Authorization", "", "X-Bdx-Request", "1")
	require.Equal(t, http.StatusOK, res.Status, res.Body)
	cookie, err := http.ParseSetCookie(res.Header.Get("Set-Cookie"))
	require.NoError(t, err)
	return Person{Name: name, Cookie: cookie}
}

// MintToken returns the secret of a new API token.
func (s Site) MintToken(t testing.TB, name string, scope models.Scope) string {
	t.Helper()
	token, err := s.Client.MintToken(t.Context(), name, scope)
	require.NoError(t, err)
	return token.Secret
}
