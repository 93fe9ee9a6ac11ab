package server_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/models/store/storetest"
)

func TestCatalogRoutes(t *testing.T) {
	s := newSite(t)
	storetest.Seed(t, s.store, models.Project{ID: "lib", Name: "Lib"},
		models.Issue{ID: "lib-1", Title: "Parser", Status: "open", Priority: 1, Ready: true},
		models.Issue{ID: "lib-2", Status: "closed", Dependencies: []models.IssueRef{{ID: "lib-1", DepType: "blocks"}}})
	for _, c := range []struct {
		status     int
		path, want string
	}{
		{200, "projects", `"allow":{"file":true,"tackle":true}`},
		{200, "projects/lib/issues", `"total":1`},
		{200, "projects/lib/issues?include_closed=true&offset=2", `{"issues":[],"total":2,"offset":2`},
		{200, "projects/lib/issues?status=Open,+closed&priority=P1&q=pars", `"total":1`},
		{200, "projects/lib/issues/lib-2", `{"id":"lib-1","dep_type":"blocks","title":"Parser","status":"open","priority":1}`},
		{200, "projects/lib/activity?issue_id=lib-1", `{"events":[]}`},
		{200, "ready", `"project_id":"lib","project_name":"Lib"`},
		{404, "projects/nope/issues", "nope"},
		{404, "projects/lib/issues/lib-3", "lib-3"},
		{400, "projects/lib/issues/-x", "issue_id"},
		{400, "projects/lib/issues?limit=1001", "limit"},
		{400, "projects/lib/issues?priority=9", "priority"},
		{400, "projects/lib/issues?include_closed=maybe", "include_closed"},
		{400, "projects/lib/issues?q=" + strings.Repeat("x", 201), "q is longer"},
		{400, "projects/lib/activity?limit=x", "limit"},
		{400, "ready?offset=-1", "offset"},
	} {
		require.Contains(t, s.call(c.status, http.MethodGet, "/api/"+c.path, ""), c.want)
	}
}

type refresher struct {
	noWorker
	refresh func() error
}

func (r refresher) Call(context.Context, string, any, any) error { return r.refresh() }

func TestAMissingIssueIsLookedForInTheLedger(t *testing.T) {
	s := newSite(t)
	s.Commands.Workflows = refresher{refresh: func() error { return errors.New("no worker") }}
	s.call(http.StatusServiceUnavailable, http.MethodGet, "/api/projects/app/issues/app-2", "")

	s.Commands.Workflows = refresher{refresh: func() error { return nil }}
	storetest.Seed(t, s.store, models.Project{ID: "bare", Ledger: models.LedgerState{Notice: "Run bd init."}}, models.Issue{ID: "bare-1"})
	require.Contains(t, s.call(http.StatusNotFound, http.MethodGet, "/api/projects/bare/issues/bare-2", ""), "Run bd init.")

	s.Commands.Workflows = refresher{refresh: func() error {
		storetest.Seed(t, s.store, models.Project{ID: "app"}, models.Issue{ID: "app-2"})
		return nil
	}}
	s.call(http.StatusOK, http.MethodGet, "/api/projects/app/issues/app-2", "")
}
