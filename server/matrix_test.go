package server_test

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
	"bdx/server/auth"
	"bdx/server/auth/accesstest"
)

var pathParam = regexp.MustCompile(`[:*](\w+)`)

func TestEveryRouteAgainstEveryCaller(t *testing.T) {
	team := accesstest.Start(t)
	access, err := auth.NewAccess(team.Config)
	require.NoError(t, err)
	s := newSite(t)
	doc := readDocument(s)

	unused := maps.Clone(routes)
	for _, route := range s.Handler().Routes() {
		key := rowKey(route)
		row, listed := routes[key]
		delete(unused, key)
		if !assert.True(t, listed, "add a row for %q to routes_test.go", key) {
			continue
		}
		t.Run(route.Method+" "+route.Path, func(t *testing.T) {
			t.Parallel()
			newFixture(t, team, access).tryEveryCaller(route, row, doc)
		})
	}
	assert.Empty(t, unused, "rows without a route")
}

func rowKey(route gin.RouteInfo) string {
	if _, ok := routes["ANY "+route.Path]; ok {
		return "ANY " + route.Path
	}
	return strings.Replace(route.Method, http.MethodHead, http.MethodGet, 1) + " " + route.Path
}

func (f *fixture) tryEveryCaller(route gin.RouteInfo, row row, doc *document) {
	path := pathParam.ReplaceAllStringFunc(route.Path, func(param string) string { return cmp.Or(f.values[param[1:]], "x") })
	body := os.Expand(row.body, func(name string) string { return f.values[name] })
	isAPI, first := strings.HasPrefix(path, "/api/"), true
	for _, v := range f.visitors {
		req := v.headers.request(route.Method, path+row.query, body)
		if !isAPI && !row.notPage {
			req.Header.Set("Accept", "text/html")
		}
		w := v.site.sendBriefly(req)
		toSignIn := strings.HasPrefix(w.Header().Get("Location"), "/sign-in")
		switch refusal := v.refusal(req, row.admits); {
		case refusal != 0:
			assert.Equal(f, refusal, w.Code, "%s: %s", v.name, w.Body)
			assert.Empty(f, w.Header().Get("Set-Cookie"), v.name)
			assert.Equal(f, refusal == http.StatusSeeOther, toSignIn, v.name)
		case first && row.answers != 0, row.answers == w.Code:
			assert.Equal(f, row.answers, w.Code, "%s: %s", v.name, w.Body)
			first = false
		case first:
			assert.True(f, w.Code < 400 && !toSignIn, "%s got %d: %s", v.name, w.Code, w.Body)
			first = false
		default: // the first may have used up what the route acts on
			assert.True(f, !toSignIn && (w.Code < 400 || w.Code == http.StatusNotFound || w.Code == http.StatusConflict), "%s got %d: %s", v.name, w.Code, w.Body)
		}
		assert.Contains(f, w.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'", v.name)
		assert.Equal(f, "DENY", w.Header().Get("X-Frame-Options"), v.name)
		if isAPI && route.Method != http.MethodHead {
			doc.check(f.T, route, body, w)
		}
	}
}

// refusal returns the status with which the visitor should be refused, or 0.
func (v visitor) refusal(req *http.Request, admits audience) int {
	reads := req.Method == http.MethodGet || req.Method == http.MethodHead
	intends := reads || slices.Contains(v.headers, "X-Bdx-Request") || strings.HasPrefix(req.URL.Path, "/temporal/")
	isAPI := strings.HasPrefix(req.URL.Path, "/api/")
	least := map[audience]models.Role{members: models.RoleMember, admins: models.RoleAdmin}[admits]
	switch {
	case admits == unguarded:
		return 0
	case v.barred, v.service && (!reads || !isAPI), admits == signingIn && !intends:
		return http.StatusForbidden
	case admits == anyone, admits == signingIn:
		return 0
	case v.role == 0 && reads && req.Header.Get("Accept") == "text/html":
		return http.StatusSeeOther
	case v.role == 0:
		return http.StatusUnauthorized
	case v.session && !intends, v.role < least, admits == people && !v.session, admits == peopleAndOwner && !v.session && !v.owner:
		return http.StatusForbidden
	}
	return 0
}

// sendBriefly is send, but hangs up on a stream once it has begun.
func (s *site) sendBriefly(req *http.Request) *httptest.ResponseRecorder {
	ctx, hangUp := context.WithCancel(req.Context())
	defer hangUp()
	w := flushWatcher{httptest.NewRecorder(), hangUp}
	s.handler.ServeHTTP(w, req.WithContext(ctx))
	return w.ResponseRecorder
}

type flushWatcher struct {
	*httptest.ResponseRecorder
	onFlush func()
}

func (w flushWatcher) Flush() { w.onFlush() }
