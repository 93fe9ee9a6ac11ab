package codehost

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
)

// A signed body is refused as a bad request, or tells of numbered pull requests. Only
// an event about the pull request itself, never a comment or a check, ends one.
func FuzzWebhookBodies(f *testing.F) {
	const merged = `{"action":"closed","repository":{"id":1},"pull_request":{"number":2,"merged":true},"issue":{"number":3}}`
	f.Add("pull_request", false, merged)
	f.Add("issue_comment", true, "payload="+merged)
	f.Add("check_run", false, `{"action":"completed","check_run":{"pull_requests":[{"number":2},null]}}`)
	f.Add("Merge Request Hook", false, `{"object_attributes":{"iid":2,"action":"merge"}}`)
	f.Add("Note Hook", false, `{"object_attributes":{"iid":2,"action":"merge"},"merge_request":{"iid":2,"action":"merge"}}`)
	f.Add("pr:comment:added", false, `{"pullRequest":{"id":2,"toRef":{"repository":{"id":1}},"fromRef":{"repository":{"id":1}}}}`)
	f.Add("pullrequest:fulfilled", false, `{"pullrequest":{"id":"2"}}`)
	f.Fuzz(func(t *testing.T, name string, form bool, body string) {
		header := http.Header{"X-Github-Event": {name}, "X-Gitlab-Event": {name}, "X-Event-Key": {name}}
		if form {
			header.Set("Content-Type", "application/x-www-form-urlencoded")
		}
		aside := false
		for _, word := range []string{"comment", "review", "check", "workflow", "Note", "Pipeline"} {
			aside = aside || strings.Contains(name, word)
		}
		for kind, d := range dialects {
			events, err := d.parse(header, []byte(body))
			require.True(t, err == nil || models.CodeOf(err) == models.BadRequest && events == nil, "%s: %v", kind, err)
			for _, e := range events {
				require.NotZero(t, e.Number, kind)
				require.False(t, aside && e.State != "", "%s: %+v", kind, e)
			}
		}
	})
}
