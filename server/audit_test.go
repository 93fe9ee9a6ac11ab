package server_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
	"bdx/server/api"
)

func TestAuditLogHoldsEffectsAndNoText(t *testing.T) {
	s := newSite(t)
	ci, ada := s.token("ci", models.ScopeDispatch), s.signedIn(s.user("ada", models.RoleAdmin))
	file := request(`"operation":"file","title":"private title","notes":"private notes"`)
	m := decode[api.RequestEnvelope](t, s.as(ci, 201, "POST", dispatchURL, file).Body.String()).Request
	one := dispatchURL + "/" + m.ID
	s.as(ci, 200, "POST", dispatchURL, file) // a replay has no effect
	s.as(ci, 409, "POST", one+"/retry", "")  // nor has a refusal
	s.finish(m)
	s.as(ada, 201, "POST", one+"/retry", "")
	s.as(ada, 200, "POST", one+"/follow-up", `{"text":"private words"}`)
	s.as(ada, 200, "POST", one+"/cancel", "")
	approval := models.Approval{Subject: "a thing", Title: "private title", Detail: "private prompt", ExpiresAt: models.Now().Add(time.Hour)}
	s.write(func(tx *store.Tx) error { return tx.AskApproval(&approval) })
	s.as(ada, 200, "POST", "/api/approvals/"+approval.ID+"/deny", "")
	s.as(ada, 400, "PUT", "/api/console/projects/app/tackle-map", `{"url":"https://me:private@github.com/acme/app"}`)
	s.as(ada, 200, "PUT", "/api/console/projects/app/tackle-map", `{"url":"https://github.com/acme/app"}`)
	s.as(ada, 200, "PUT", "/api/console/dispatch", `{"armed":false}`)

	text := s.call(200, "GET", "/api/console/audit", "")
	assert.NotContains(t, text, "private")
	var done []string
	for _, e := range decode[api.AuditLog](t, text).Entries {
		done = append(done, e.Actor+" "+e.Action)
	}
	assert.Equal(t, []string{
		"ada dispatch.disarm", "ada project.tackle_map", "ada approval.deny", "ada mission.cancel",
		"ada mission.follow_up", "ada mission.retry", "token:ci mission.dispatch", "admin token.mint",
	}, done)

	page := decode[api.AuditLog](t, s.call(200, "GET", "/api/console/audit?offset=6&limit=1", ""))
	assert.Equal(t, []any{8, 1, m.ID}, []any{page.Total, len(page.Entries), page.Entries[0].Target})
}

func TestIssueIDsMatchInAnyCase(t *testing.T) {
	s := newSite(t)
	storetest.Seed(t, s.store, models.Project{ID: "app"}, models.Issue{ID: "app-Xy"}, models.Issue{ID: "app-xY"})
	tackle := request(`"operation":"tackle","issue_id":"APP-1"`)
	assert.Equal(t, "app-1", s.post(201, dispatchURL, tackle).IssueID)
	s.post(200, dispatchURL, tackle)
	s.post(409, dispatchURL, `{"idempotency_key":"key-00002","operation":"tackle","issue_id":"App-1"}`)
	assert.Contains(t, s.call(200, "GET", "/api/projects/app/issues/APP-1", ""), `"id":"app-1"`)

	s.post(201, dispatchURL, `{"idempotency_key":"key-00003","operation":"tackle","issue_id":"app-xY"}`)
	assert.Contains(t, s.call(400, "GET", "/api/projects/app/issues/app-xy", ""), "could be")
	for id, total := range map[string]int{"APP-1": 1, "app-1": 1, "app-xY": 1, "app-Xy": 0} {
		assert.Equal(t, total, decode[api.Missions](t, s.call(200, "GET", "/api/missions?issue_id="+id, "")).Total, id)
	}
}
