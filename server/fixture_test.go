package server_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bdx/activities/terminal"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/server"
	"bdx/server/api"
	"bdx/server/auth"
	"bdx/server/auth/accesstest"
)

const password = "a password for tests"

var passwordHash = sync.OnceValues(func() (string, error) { return auth.HashPassword(context.Background(), password) })

// headers are names and values in turn.
type headers []string

func bearer(token string) headers { return headers{"Authorization", "Bearer " + token} }

func (h headers) and(more ...string) headers { return append(append(headers{}, h...), more...) }

func (h headers) withIntent() headers { return h.and("X-Bdx-Request", "1") }

func (h headers) request(method, path, body string) *http.Request {
	req := httptest.NewRequest(http.MethodGet, "http://localhost"+path, strings.NewReader(body))
	req.Method = method // NewRequest reads the target of a CONNECT in another way
	for i := 0; i < len(h); i += 2 {
		req.Header.Set(h[i], h[i+1])
	}
	return req
}

// as makes a request, requires its status, and returns the answer.
func (s *site) as(h headers, status int, method, path, body string) *httptest.ResponseRecorder {
	s.Helper()
	w := s.send(h.request(method, path, body))
	require.Equal(s, status, w.Code, "%s %s: %s", method, path, w.Body)
	return w
}

func (s *site) write(f func(*store.Tx) error) {
	s.Helper()
	require.NoError(s, s.store.Write(s.Context(), f))
}

func (s *site) user(name string, role models.Role) models.User {
	hash, err := passwordHash()
	require.NoError(s, err)
	user := models.User{Name: name, Role: role, PasswordHash: hash}
	s.write(func(tx *store.Tx) error { return tx.CreateUser(&user) })
	return user
}

// session returns the cookie and id of a new session.
func (s *site) session(user models.User, life time.Duration) (headers, string) {
	secret, digest := auth.NewSecret("")
	session := models.Session{Digest: digest, UserID: user.ID, ExpiresAt: models.Now().Add(life)}
	s.write(func(tx *store.Tx) error { return tx.CreateSession(&session) })
	return headers{"Cookie", "bdx_session=" + secret}, session.ID
}

func (s *site) token(name string, scope models.Scope) headers {
	token, err := s.Commands.MintToken(s.Context(), models.Owner, api.TokenInput{Name: name, Scope: scope})
	require.NoError(s, err)
	return bearer(token.Secret)
}

// behind returns the same site as it is with Cloudflare Access configured.
func (s *site) behind(access *auth.Access) *site {
	guarded := *s.Server
	guarded.Auth = &auth.Authenticator{AdminToken: adminToken, Store: s.store, Access: access}
	return &site{T: s.T, Server: &guarded, store: s.store, handler: guarded.Handler()}
}

// fixture is a site with one of everything, and every kind of caller.
type fixture struct {
	*site
	values   map[string]string
	visitors []visitor
}

// visitor is a kind of caller.
type visitor struct {
	name    string
	site    *site
	headers headers
	role    models.Role // 0 without valid credentials

	session, owner, service bool
	// barred is set for a caller whom Cloudflare Access has not let through.
	barred bool
}

func newFixture(t *testing.T, team *accesstest.Team, access *auth.Access) *fixture {
	s := newSite(t, func(s *server.Server) {
		s.TemporalUI = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
		s.Metrics = s.TemporalUI
		var err error
		s.Commands.Vault, err = config.OpenVault(&config.Config{DataDir: t.TempDir(), SecretStore: "file", Scrubber: s.Config.Scrubber})
		require.NoError(t, err)
		s.Commands.InboundStatus = func() api.Inbound { return api.Inbound{} }
	})
	mission := s.post(http.StatusCreated, dispatchURL, tackleOne)
	s.finish(mission)
	approval := models.Approval{Subject: "a thing", ExpiresAt: models.Now().Add(time.Hour)}
	s.write(func(tx *store.Tx) error { return tx.AskApproval(&approval) })
	s.write(func(tx *store.Tx) error { return tx.SaveDiff(models.Diff{MissionID: mission.ID}) })
	page, err := s.Commands.CreatePage(t.Context(), models.Owner, api.PageInput{Name: "notes"})
	require.NoError(t, err)
	call, _, err := s.Commands.CallTool(t.Context(), models.Owner, api.CallRequest{Tool: models.ToolResultFile, Input: []byte(`{"page":"notes","title":"A"}`)})
	require.NoError(t, err)
	autopilot := models.Autopilot{ID: models.NewID("au"), ProjectID: "app", State: models.AutopilotRunning}
	s.write(func(tx *store.Tx) error { return tx.CreateAutopilot(&autopilot) })
	link, err := s.Commands.Invite(t.Context(), models.Owner, "member")
	require.NoError(t, err)

	s.Commands.TerminalAccess = terminal.NewService(s.store, s.Config, s.Log)
	s.Config.OSExec, s.Config.ApprovalExpiry = true, time.Hour
	shell, err := s.Commands.OpenTerminal(t.Context(), models.Owner, api.TerminalInput{Dir: "/srv"})
	require.NoError(t, err)

	mel, ada := s.user("mel", models.RoleMember), s.user("ada", models.RoleAdmin)
	s.user("spare", models.RoleMember)
	s.token("spare", models.ScopeRead)
	_, spareSession := s.session(mel, time.Hour)
	member, _ := s.session(mel, time.Hour)
	admin, _ := s.session(ada, time.Hour)
	revoked, revokedID := s.session(ada, time.Hour)
	s.write(func(tx *store.Tx) error { return tx.DeleteSession(ada.ID, revokedID) })
	expired, _ := s.session(ada, -time.Second)
	revokedToken := s.token("revoked", models.ScopeAdmin)
	require.NoError(t, s.Commands.RevokeToken(t.Context(), models.Owner, "revoked"))

	edge, owner := s.behind(access), bearer(adminToken)
	asserting := func(h headers, c accesstest.Claims) headers { return h.and("Cf-Access-Jwt-Assertion", team.Sign(t, c)) }
	return &fixture{
		site: s,
		values: map[string]string{
			"pageId": page.ID, "callId": call.ID, "page": page.Name,
			"id": "app", "issueId": "app-1", "requestId": mission.ID, "approvalId": approval.ID, "name": "spare",
			"autopilotId": autopilot.ID,
			"terminalId":  shell.Terminal.ID,
			"sessionId":   spareSession, "linkId": link.ID, "link": linkSecret(link), "password": password, "file": "icon.svg",
		},
		visitors: []visitor{
			{name: "nobody", site: s},
			{name: "a bad token", site: s, headers: bearer("bdx_wrong")},
			{name: "a bad token beside an admin's cookie", site: s, headers: admin.and(bearer("wrong")...)},
			{name: "a revoked token", site: s, headers: revokedToken},
			{name: "a revoked session", site: s, headers: revoked.withIntent()},
			{name: "an expired session", site: s, headers: expired.withIntent()},
			{name: "a read token", site: s, headers: s.token("r", models.ScopeRead), role: models.RoleReader},
			{name: "a dispatch token", site: s, headers: s.token("d", models.ScopeDispatch), role: models.RoleMember},
			{name: "an admin token", site: s, headers: s.token("a", models.ScopeAdmin), role: models.RoleAdmin},
			{name: "admin.token", site: s, headers: owner, role: models.RoleAdmin, owner: true},
			{name: "a member without the header", site: s, headers: member, role: models.RoleMember, session: true},
			{name: "an admin without the header", site: s, headers: admin, role: models.RoleAdmin, session: true},
			{name: "Access: no assertion", site: edge, headers: admin.withIntent(), barred: true},
			{name: "Access: admin.token from afar", site: edge, headers: owner, barred: true},
			{name: "Access: an unlisted service token", site: edge, headers: asserting(nil, team.Service("other.access")), barred: true},
			{name: "Access: a service token", site: edge, headers: asserting(owner.withIntent(), team.Service(accesstest.ClientID)), role: models.RoleReader, service: true},
			{name: "Access: a person not signed in", site: edge, headers: asserting(nil, team.Person())},
			// These come last, as they can sign themselves out.
			{name: "a member", site: s, headers: member.withIntent(), role: models.RoleMember, session: true},
			{name: "Access: an admin", site: edge, headers: asserting(s.signedIn(s.user("amy", models.RoleAdmin)), team.Person()), role: models.RoleAdmin, session: true},
			{name: "an admin", site: s, headers: s.signedIn(s.user("ann", models.RoleAdmin)), role: models.RoleAdmin, session: true},
		},
	}
}

// signedIn returns the headers of a user's browser.
func (s *site) signedIn(user models.User) headers {
	cookie, _ := s.session(user, time.Hour)
	return cookie.withIntent()
}

func linkSecret(link api.Link) string {
	_, secret, _ := strings.Cut(link.URL, "#")
	return secret
}
