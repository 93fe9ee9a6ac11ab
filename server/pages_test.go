package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bdx/models"
	"bdx/server"
)

func TestABrowserIsRefusedWithAPage(t *testing.T) {
	s := newSite(t)
	script := s.signedIn(s.user("mel", models.RoleMember))
	browser := script.and("Accept", "text/html")
	for path, status := range map[string]int{"/nowhere": 404, "/projects/app/nowhere": 404, "/temporal/": 403} {
		assert.Contains(t, s.as(browser, status, "GET", path, "").Body.String(), "Go to Home", path)
		assert.Contains(t, s.as(script, status, "GET", path, "").Header().Get("Content-Type"), "json", path)
		s.as(headers{"Accept", "text/html"}, 303, "GET", path, "")
	}
	assert.Contains(t, s.as(browser, 404, "GET", "/api/nowhere", "").Header().Get("Content-Type"), "json")
}

func TestConfirmSaysThatAPullRequestFollows(t *testing.T) {
	s := newSite(t, func(s *server.Server) { s.Commands.Providers[0].Local = true })
	s.call(200, "PUT", "/api/console/projects/app/tackle-map", `{"url":"https://github.com/acme/app"}`)
	assert.Contains(t, s.call(200, "GET", "/projects/app/issues/app-1/tackle", ""), "open a pull request")
	s.call(200, "PUT", "/api/console/projects/app/tackle-map", `{"url":"https://github.com/acme/app","auto_create_pr":false}`)
	assert.NotContains(t, s.call(200, "GET", "/projects/app/issues/app-1/tackle", ""), "open a pull request")
}

func TestConfirmSaysThatATackleHasNoMap(t *testing.T) {
	const dialog, disabled = "/projects/app/issues/app-1/tackle", `disabled aria-describedby="refusal"`
	s := newSite(t)
	assert.Regexp(t, `(?s)needs a repository map.*`+disabled, s.call(200, "GET", dialog, ""))
	assert.NotContains(t, s.call(200, "GET", "/projects/app/file", ""), disabled)
	s.call(200, "PUT", "/api/console/projects/app/tackle-map", `{"url":"https://github.com/acme/app"}`)
	assert.NotContains(t, s.call(200, "GET", dialog, ""), disabled)

	s = newSite(t, func(s *server.Server) { s.Commands.Maps = models.ParseMaps([]byte("{"), nil) })
	assert.Contains(t, s.call(200, "GET", dialog, ""), "BDX_TACKLE_REPOSITORIES cannot be used")
}
