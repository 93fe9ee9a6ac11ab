package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
	"bdx/server"
	"bdx/server/api"
	"bdx/server/auth"
	"bdx/server/command"
)

const (
	adminToken  = "admin-token-for-tests"
	dispatchURL = "/api/projects/app/dispatch"
)

// site is the server with no worker behind it, as when Temporal is down.
type site struct {
	*testing.T
	*server.Server
	store   *store.Store
	handler http.Handler
}

type noWorker struct{}

func (noWorker) Start(models.Record)                          {}
func (noWorker) Signal(models.Record, string)                 {}
func (noWorker) Call(context.Context, string, any, any) error { return nil }

func newSite(t *testing.T, adjust ...func(*server.Server)) *site {
	db := storetest.Open(t)
	storetest.Seed(t, db, models.Project{ID: "app", Name: "App"}, models.Issue{ID: "app-1", Title: "One", Status: "open"})
	storetest.Seed(t, db, models.Project{ID: "lib", Name: "Lib"})
	scrubber := config.NewScrubber(adminToken)
	cfg := &config.Config{Scrubber: scrubber}
	s := &server.Server{
		Config: cfg,
		Commands: &command.Service{
			Store: db, Config: cfg, Workflows: noWorker{}, Scrubber: scrubber,
			Providers: []models.ProviderInfo{{ID: "webhook", Capabilities: models.Capabilities{FollowUp: true, Cancel: true}}},
			Maps:      models.ParseMaps([]byte(`{"lib": {"url": "https://github.com/acme/lib"}}`), nil),
		},
		Auth:       &auth.Authenticator{AdminToken: adminToken, Store: db},
		TemporalUI: http.NotFoundHandler(),
		Ready:      func() bool { return true },
		Log:        slog.New(slog.DiscardHandler),
	}
	for _, f := range adjust {
		f(s)
	}
	return &site{T: t, Server: s, store: db, handler: s.Handler()}
}

func (s *site) send(req *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, req)
	return w
}

// call makes a request as the admin, requires its status, and returns its body.
func (s *site) call(status int, method, path, body string) string {
	s.Helper()
	req := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+adminToken)
	w := s.send(req)
	require.Equal(s, status, w.Code, "%s %s %.200s: %s", method, path, body, w.Body)
	return w.Body.String()
}

func (s *site) post(status int, path, body string) models.Record {
	s.Helper()
	var envelope api.RequestEnvelope
	require.NoError(s, json.Unmarshal([]byte(s.call(status, http.MethodPost, path, body)), &envelope))
	return envelope.Request
}

func (s *site) finish(m models.Record) {
	_, err := s.store.UpdateMission(s.Context(), m.ID, func(_ *store.Tx, m *models.Mission) error {
		m.AgentID = "agent"
		return m.End(models.Failed, "", "It broke.")
	})
	require.NoError(s, err)
}

func request(fields string) string { return `{"idempotency_key":"key-00001",` + fields + `}` }

var tackleOne = request(`"operation":"tackle","issue_id":"app-1"`)

func TestBadInputNamesItsFieldAndStoresNothing(t *testing.T) {
	s := newSite(t)
	file := func(fields string) string { return request(`"operation":"file","notes":"n",` + fields) }
	for body, cause := range map[string]string{
		``:                             "operation",
		`{`:                            "not valid JSON",
		`[]`:                           "an object",
		tackleOne + `{}`:               "more text follows",
		strings.Repeat("[", 1<<20):     "larger than",
		request(`"operation":"merge"`): "operation",
		`{"operation":"file","notes":"n","idempotency_key":"short"}`:              "idempotency_key",
		request(`"operation":"file","notes":" \n "`):                              "notes",
		request(`"operation":"file","notes":"a\u0000"`):                           "notes",
		request(`"operation":"file","notes":"` + strings.Repeat("é", 8001) + `"`): "notes",
		file(`"title":"` + strings.Repeat("t", 201) + `"`):                        "title",
		file(`"priority":5`):                                           "priority",
		file(`"priority":1.5`):                                         "priority",
		file(`"priority":"1"`):                                         "priority",
		file(`"issue_type":"story"`):                                   "issue_type",
		file(`"labels":["-x"]`):                                        "labels[0]",
		file(`"labels":["a","b","c","d","e","f","g","h","i"]`):         "labels",
		file(`"status":"done"`):                                        "status",
		file(`"issue_id":"app-1"`):                                     "issue_id",
		file(`"repository":"https://github.com/a/b"`):                  "repository",
		request(`"operation":"tackle"`):                                "issue_id",
		request(`"operation":"tackle","issue_id":"--all"`):             "issue_id",
		request(`"operation":"tackle","issue_id":"app-1","notes":"n"`): "notes",
		request(`"operation":"tackle","issue_id":"app-1","destination_status":"pinned"`): "destination_status",
		request(`"operation":"comment","issue_id":"app-1"`):                              "text",
		request(`"operation":"discuss","issue_id":"app-1","intent":"shout"`):             "intent",
	} {
		var envelope api.ErrorEnvelope
		require.NoError(t, json.Unmarshal([]byte(s.call(400, "POST", dispatchURL, body)), &envelope))
		assert.Equal(t, models.BadRequest, envelope.Error.Code)
		assert.Contains(t, envelope.Error.Message, cause)
	}
	s.call(404, "POST", "/api/projects/nope/dispatch", tackleOne)
	s.call(404, "POST", dispatchURL, request(`"operation":"tackle","issue_id":"app-9"`))
	assert.JSONEq(t, `{"missions":[],"total":0}`, s.call(200, "GET", "/api/missions", ""))
	for _, query := range []string{"limit=0", "limit=201", "limit=x", "offset=-1", "live=maybe"} {
		name, _, _ := strings.Cut(query, "=")
		assert.Contains(t, s.call(400, "GET", "/api/missions?"+query, ""), name)
	}
}

func TestReplayAlwaysAnswersAndKeysAreGlobal(t *testing.T) {
	s := newSite(t)
	first := s.post(201, dispatchURL, request(`"operation":"file","notes":"private words"`))
	assert.Equal(t, models.Queued, first.Status)
	s.call(200, "PUT", "/api/console/dispatch", `{"armed":false}`)
	assert.Equal(t, first, s.post(200, dispatchURL, request(`"notes":" private words\n","status":"open","labels":[],"operation":"file"`)))
	s.call(409, "POST", dispatchURL, request(`"operation":"file","notes":"other words"`))
	s.call(409, "POST", "/api/projects/lib/dispatch", request(`"operation":"file","notes":"private words"`))

	record := s.call(200, "GET", dispatchURL+"/"+first.ID, "")
	for _, private := range []string{"private words", "key-00001", "admin"} {
		assert.NotContains(t, record, private)
	}
	s.call(404, "GET", "/api/projects/lib/dispatch/"+first.ID, "")
	s.call(400, "GET", dispatchURL+"/dq_1", "")
}

func TestAllowDecidesEachOperation(t *testing.T) {
	s := newSite(t)
	for i, c := range []struct {
		fields           string
		byFile, byTackle bool
	}{
		{`"operation":"file","notes":"n"`, true, false},
		{`"operation":"tackle","issue_id":"app-1"`, false, true},
		{`"operation":"comment","issue_id":"app-1","text":"t"`, true, true},
		{`"operation":"discuss","issue_id":"app-1","intent":"discuss"`, true, true},
		{`"operation":"discuss","issue_id":"app-1","intent":"elaborate"`, false, true},
		{`"operation":"discuss","issue_id":"app-1","intent":"close"`, false, true},
	} {
		for j, allow := range []models.Allow{{}, {File: true}, {Tackle: true}} {
			s.call(200, "PUT", "/api/console/projects/app/allow", fmt.Sprintf(`{"file":%t,"tackle":%t}`, allow.File, allow.Tackle))
			body := fmt.Sprintf(`{"idempotency_key":"allow-%d-%d",%s}`, i, j, c.fields)
			if allow.File && c.byFile || allow.Tackle && c.byTackle {
				s.finish(s.post(201, dispatchURL, body))
			} else {
				s.call(403, "POST", dispatchURL, body)
			}
		}
	}
}

func TestSteering(t *testing.T) {
	s := newSite(t)
	m := s.post(201, dispatchURL, tackleOne)
	url := dispatchURL + "/" + m.ID
	assert.Contains(t, s.call(409, "POST", dispatchURL, strings.Replace(tackleOne, "00001", "00002", 1)), m.ID)
	s.call(409, "POST", url+"/follow-up", `{"text":"more"}`)
	s.call(409, "POST", url+"/retry", "")

	s.call(200, "PUT", "/api/console/dispatch", `{"armed":false}`)
	assert.True(t, s.post(200, url+"/cancel", "").CancelRequested, "cancel works while disarmed")
	s.finish(m)
	assert.Equal(t, models.Failed, s.post(200, url+"/cancel", "").Status)
	s.call(403, "POST", url+"/follow-up", `{"text":"more"}`)
	s.call(403, "POST", url+"/retry", "")

	s.call(200, "PUT", "/api/console/dispatch", `{"armed":true}`)
	s.call(400, "POST", url+"/follow-up", `{"text":"more","model":"big"}`)
	keyed := `{"text":"more","idempotency_key":"follow-up-1"}`
	assert.Equal(t, models.Queued, s.post(200, url+"/follow-up", keyed).Status)
	s.finish(m)
	assert.Equal(t, models.Failed, s.post(200, url+"/follow-up", keyed).Status, "a replay starts no run")

	retry := s.post(201, url+"/retry", "")
	assert.Equal(t, m.ID, retry.RetryOf)
	assert.Equal(t, retry, s.post(200, url+"/retry", ""))
}

func TestStreamReadsFollowLikeAnyOtherFlag(t *testing.T) {
	s := newSite(t)
	url := dispatchURL + "/" + s.post(201, dispatchURL, tackleOne).ID + "/stream?follow="
	assert.Contains(t, s.call(400, "GET", url+"never", ""), "follow")
	for _, no := range []string{"false", "False", "0"} {
		assert.Contains(t, s.call(200, "GET", url+no, ""), "event: done")
	}
}

func TestConsoleMaps(t *testing.T) {
	s := newSite(t)
	const app = "/api/console/projects/app"
	assert.JSONEq(t, `{"project_id":"app","tackle":{"mapped":true,"url":"https://github.com/acme/app","ref":"main","auto_create_pr":true,"source":"sqlite"}}`,
		s.call(200, "PUT", app+"/tackle-map", `{"url":"https://github.com/acme/app/"}`))
	assert.JSONEq(t, `{"project_id":"app","file":{"mapped":true,"url":"https://github.com/acme/docs","ref":"dev"}}`,
		s.call(200, "PUT", app+"/file-map", `{"url":"https://github.com/acme/docs","ref":"dev"}`))
	assert.JSONEq(t, `{"project_id":"app","tackle":{"mapped":false}}`, s.call(200, "DELETE", app+"/tackle-map", ""))
	s.call(400, "PUT", app+"/file-map", `{"url":"https://github.com/acme/docs","auto_create_pr":true}`)
	s.call(400, "PUT", app+"/allow", `{"file":true}`)
	s.call(400, "PUT", app+"/provider", `{"provider":"devin"}`)
	s.call(409, "DELETE", "/api/console/projects/lib/tackle-map", "")
	s.call(404, "DELETE", "/api/console/projects/nope/tackle-map", "")

	var console api.Console
	require.NoError(t, json.Unmarshal([]byte(s.call(200, "GET", "/api/console", "")), &console))
	assert.Equal(t, api.Coverage{ProjectCount: 2, MappedCount: 1, UnmappedIDs: []string{"app"}}, console.Coverage)
	assert.True(t, console.Projects[0].File.Mapped)
	assert.Equal(t, models.MapFromConfig, console.Projects[1].Tackle.Source)
}

func TestDispatchIsOffWithoutAProvider(t *testing.T) {
	s := newSite(t, func(s *server.Server) { s.Commands.Providers = nil })
	assert.Contains(t, s.call(403, "POST", dispatchURL, tackleOne), "BDX_DISPATCH_PROVIDER")
	assert.Contains(t, s.call(200, "GET", "/api/status", ""), `"enabled":false,"key_configured":false,"armed":true`)
}

func TestGuards(t *testing.T) {
	s := newSite(t, func(s *server.Server) { s.Config.RateLimitPerMin = 2 })
	for url, status := range map[string]int{
		"http://localhost/healthz":          200,
		"http://localhost/api/status":       401,
		"http://localhost/temporal/":        401,
		"http://rebound.example/api/status": 403,
	} {
		assert.Equal(t, status, s.send(httptest.NewRequest("GET", url, nil)).Code, url)
	}
	s.call(200, "GET", "/api/status", "")
	s.call(200, "GET", "/api/status", "")
	s.call(429, "GET", "/api/status", "")
}
