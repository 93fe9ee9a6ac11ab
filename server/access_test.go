package server_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store"
	"bdx/server"
	"bdx/server/api"
	"bdx/server/auth"
	"bdx/server/auth/accesstest"
)

var visiting = headers{}.withIntent()

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &v))
	return v
}

// link asks for a link at a console route, and returns its secret.
func (s *site) link(h headers, route, body string) string {
	s.Helper()
	return linkSecret(decode[api.Link](s.T, s.as(h, 200, "POST", "/api/console/"+route, body).Body.String()))
}

func redemption(secret, name, password string) string {
	return fmt.Sprintf(`{"secret":%q,"name":%q,"password":%q}`, secret, name, password)
}

func (s *site) redeem(status int, secret, name, password string) *httptest.ResponseRecorder {
	s.Helper()
	return s.as(visiting, status, "POST", "/api/auth/redeem", redemption(secret, name, password))
}

func (s *site) signIn(from string, status int, name, password string) *httptest.ResponseRecorder {
	s.Helper()
	req := visiting.request("POST", "/api/auth/sign-in", fmt.Sprintf(`{"name":%q,"password":%q}`, name, password))
	req.RemoteAddr = from + ":1234"
	w := s.send(req)
	require.Equal(s, status, w.Code, "%s", w.Body)
	return w
}

func cookieOf(w *httptest.ResponseRecorder) headers {
	pair, _, _ := strings.Cut(w.Header().Get("Set-Cookie"), ";")
	return visiting.and("Cookie", pair)
}

func TestFirstAdminAndLostPassword(t *testing.T) {
	s, owner := newSite(t), bearer(adminToken)
	replaced, setup := s.link(owner, "links", ""), s.link(owner, "links", "")
	s.redeem(404, replaced, "ada", password)
	for _, name := range []string{"", "admin", " Admin ", "token:ci", "a Temporal operator", "аda", strings.Repeat("a", 65), adminToken} {
		s.redeem(400, setup, name, password)
	}
	s.redeem(400, setup, "ada", "too short")
	first := cookieOf(s.redeem(200, setup, " Ada ", password))
	s.redeem(404, setup, "eve", password)
	s.as(first, 200, "GET", "/api/console", "")

	s.redeem(200, s.link(owner, "links", ""), "", "a new and longer password")
	s.as(first, 401, "GET", "/api/status", "")
	s.signIn("192.0.2.1", 401, "ada", password)
	s.signIn("192.0.2.1", 200, "ADA", "a new and longer password")
}

func TestLinkWorksOnceAndExpires(t *testing.T) {
	s := newSite(t)
	secret := s.link(bearer(adminToken), "invitations", `{"role":"member"}`)
	var joined atomic.Int64
	var racers sync.WaitGroup
	for i := range 6 {
		racers.Go(func() {
			if s.send(visiting.request("POST", "/api/auth/redeem", redemption(secret, fmt.Sprint("user", i), password))).Code == 200 {
				joined.Add(1)
			}
		})
	}
	racers.Wait()
	assert.EqualValues(t, 1, joined.Load())

	old, digest := auth.NewSecret("")
	s.write(func(tx *store.Tx) error {
		return tx.CreateSignInLink(&models.SignInLink{Digest: digest, Purpose: models.LinkSetup, ExpiresAt: models.Now().Add(-time.Second)})
	})
	s.redeem(404, old, "late", password)
}

func TestLastAdminStaysAndFormerAdminsLinksEnd(t *testing.T) {
	s := newSite(t)
	ada := s.signedIn(s.user("ada", models.RoleAdmin))
	s.user("mel", models.RoleMember)
	s.as(ada, 409, "PUT", "/api/console/users/ada/role", `{"role":"member"}`)
	s.as(ada, 409, "DELETE", "/api/console/users/ada", "")
	s.as(ada, 400, "PUT", "/api/console/users/mel/role", `{"role":"reader"}`)

	invitation := s.link(ada, "invitations", `{"role":"admin"}`)
	s.redeem(409, invitation, "mel", password)
	s.as(ada, 200, "PUT", "/api/console/users/Mel/role", `{"role":"admin"}`)
	s.as(ada, 200, "PUT", "/api/console/users/ada/role", `{"role":"member"}`)
	s.as(ada, 403, "GET", "/api/console", "")
	s.redeem(404, invitation, "ada2", password)
}

func TestPasswordChangeSignsOutTheOtherSessions(t *testing.T) {
	s := newSite(t)
	mel := s.user("mel", models.RoleMember)
	here, there := s.signedIn(mel), s.signedIn(mel)
	_, adas := s.session(s.user("ada", models.RoleAdmin), time.Hour)
	s.as(here, 404, "DELETE", "/api/account/sessions/"+adas, "")
	s.as(here, 400, "PUT", "/api/account/password", `{"current":"wrong","password":"a new and longer password"}`)
	s.as(here, 200, "PUT", "/api/account/password", `{"current":"`+password+`","password":"a new and longer password"}`)
	s.as(here, 200, "GET", "/api/status", "")
	s.as(there, 401, "GET", "/api/status", "")
}

func TestSignInIsLimitedAndTellsNoNames(t *testing.T) {
	s := newSite(t)
	s.user("ada", models.RoleAdmin)
	for i := range 11 {
		status, from := 401, fmt.Sprint("192.0.2.", i)
		if i == 10 {
			status = 429
		}
		assert.Equal(t, s.signIn(from, status, "ada", "wrong").Body.String(), s.signIn(from, status, "nobody", "wrong").Body.String())
	}
	assert.Equal(t, "60", s.signIn("192.0.2.99", 429, "Ada", password).Header().Get("Retry-After"))
	s.redeem(200, s.link(bearer(adminToken), "links", ""), "", password)
	s.signIn("192.0.2.99", 200, "ada", password)

	var refused bool
	for i := 0; i < 60 && !refused; i++ { // one IPv6 network, whatever it claims to forward for
		req := visiting.and("X-Forwarded-For", fmt.Sprint("198.51.100.", i)).request("POST", "/api/auth/link", `{"secret":"x"}`)
		req.RemoteAddr = fmt.Sprintf("[2001:db8::%d]:1234", i)
		refused = s.send(req).Code == http.StatusTooManyRequests
	}
	assert.True(t, refused)
}

func TestCookie(t *testing.T) {
	for origin, want := range map[string]http.Cookie{
		"http://localhost:8420": {Name: "bdx_session_8420"},
		"http://localhost:8421": {Name: "bdx_session_8421"},
		"https://bdx.example":   {Name: "__Host-bdx_session", Secure: true},
	} {
		s := newSite(t, func(s *server.Server) { s.Config.PublicOrigin, s.Commands.Origin = origin, origin })
		s.user("ada", models.RoleAdmin)
		req := visiting.and("Origin", origin).request("POST", "/api/auth/sign-in", `{"name":"ada","password":"`+password+`"}`)
		_, req.Host, _ = strings.Cut(origin, "://")
		got, err := http.ParseSetCookie(s.send(req).Header().Get("Set-Cookie"))
		require.NoError(t, err)
		assert.Equal(t, []any{want.Name, want.Secure, true, http.SameSiteLaxMode}, []any{got.Name, got.Secure, got.HttpOnly, got.SameSite})
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	s := newSite(t, func(s *server.Server) { s.Commands.Origin = "http://bdx.example" })
	ada := s.signedIn(s.user("ada", models.RoleAdmin))
	for _, foreign := range []headers{
		{"Origin", "http://evil.example"}, {"Origin", "http://localhost:3000"}, {"Origin", "null"},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		s.as(ada.and(foreign...), 403, "PUT", "/api/console/dispatch", `{"armed":false}`)
		s.as(ada.and(foreign...), 403, "POST", "/temporal/api/v1/x", "")
		s.as(visiting.and(foreign...), 403, "POST", "/api/auth/sign-in", `{}`)
	}
	s.as(ada.and("Origin", "http://localhost:3000", "Upgrade", "websocket"), 403, "GET", "/api/status", "")
	s.as(ada.and("Sec-Fetch-Site", "cross-site"), 200, "GET", "/api/status", "") // a link that was followed
	for _, own := range []string{"http://localhost", "http://bdx.example"} {
		s.as(ada.and("Origin", own), 200, "PUT", "/api/console/dispatch", `{"armed":false}`)
	}
}

func TestLosingRightsEndsOpenStreams(t *testing.T) {
	s := newSite(t)
	live := httptest.NewServer(s.handler)
	defer live.Close()
	stream := dispatchURL + "/" + s.post(201, dispatchURL, tackleOne).ID + "/stream"
	s.user("ada", models.RoleAdmin)
	own := s.signedIn(s.user("own", models.RoleMember))
	for _, c := range []struct {
		watcher, by        headers
		method, path, body string
	}{
		{own, own, "POST", "/api/auth/sign-out", ""},
		{s.token("ci", models.ScopeRead), bearer(adminToken), "DELETE", "/api/console/tokens/ci", ""},
		{s.signedIn(s.user("mel", models.RoleMember)), bearer(adminToken), "DELETE", "/api/console/users/mel", ""},
		{s.signedIn(s.user("amy", models.RoleAdmin)), bearer(adminToken), "PUT", "/api/console/users/amy/role", `{"role":"member"}`},
	} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, live.URL+stream, nil)
		require.NoError(t, err)
		req.Host, req.Header = "localhost", c.watcher.request("GET", "/", "").Header
		res, err := (&http.Client{Timeout: 30 * time.Second}).Do(req)
		require.NoError(t, err)
		require.Equal(t, 200, res.StatusCode)
		s.as(c.by, 200, c.method, c.path, c.body)
		rest, err := io.ReadAll(res.Body)
		require.NoError(t, err, "the stream outlived %s %s", c.method, c.path)
		require.NoError(t, res.Body.Close())
		assert.NotContains(t, string(rest), "event: done")
	}
}

func TestOnlyTheLocalCLISkipsCloudflareAccess(t *testing.T) {
	access, err := auth.NewAccess(accesstest.Start(t).Config)
	require.NoError(t, err)
	s, owner := newSite(t).behind(access), bearer(adminToken)
	for _, c := range []struct {
		headers headers
		status  int
	}{
		{owner, 200},
		{owner.and("Cf-Connecting-Ip", "192.0.2.1"), 403},
		{owner.and("X-Forwarded-For", "192.0.2.1"), 403},
		{s.token("ci", models.ScopeAdmin), 403},
		{headers{"Cf-Access-Client-Id", accesstest.ClientID}, 403},
	} {
		req := c.headers.request("GET", "/api/status", "")
		req.RemoteAddr = "127.0.0.1:1234"
		assert.Equal(t, c.status, s.send(req).Code, c.headers)
	}
}

func TestOnlyATrustedProxyNamesTheVisitor(t *testing.T) {
	s := newSite(t, func(s *server.Server) { s.Config.TrustedProxies = []string{"10.0.0.0/8"} })
	s.user("ada", models.RoleAdmin)
	for peer, want := range map[string]string{"10.0.0.1": "198.51.100.7", "192.0.2.1": "192.0.2.1"} {
		req := visiting.and("X-Forwarded-For", "203.0.113.9, 198.51.100.7").request("POST", "/api/auth/sign-in", `{"name":"ada","password":"`+password+`"}`)
		req.RemoteAddr = peer + ":1234"
		account := decode[api.Account](t, s.as(cookieOf(s.send(req)), 200, "GET", "/api/account", "").Body.String())
		assert.Equal(t, want, account.Sessions[0].Address)
	}
}
