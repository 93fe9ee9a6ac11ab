package models

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseMaps(t *testing.T) {
	maps := ParseMaps([]byte("\ufeff\r\n{\"D_App\": {\"url\": \" https://GitHub.com/acme/app/ \"},\r\n"+
		`"lib": {"url": "https://git.example.com/a/b/c", "ref": "release/1", "auto_create_pr": false}}`+"\r\n"), nil)
	require.NoError(t, maps.Err)
	assert.Equal(t, map[string]Repository{
		"d_app": {URL: "https://github.com/acme/app", Ref: "main", AutoCreatePR: true},
		"lib":   {URL: "https://git.example.com/a/b/c", Ref: "release/1"},
	}, maps.ByProject)

	for entry, cause := range map[string]string{
		`{"url": "http://github.com/a/b"}`:                   "url",
		`{"url": "https://user:pw@github.com/a/b"}`:          "url",
		`{"url": "https://github.com/a"}`:                    "url",
		`{"url": "https://github.com/a/b?x=1"}`:              "url",
		`{"url": "https://github.com/a/../b"}`:               "url",
		`{"url": "https://github.com/a/b", "ref": "-x"}`:     "ref",
		`{"url": "https://github.com/a/b", "ref": "a..b"}`:   "ref",
		`{"url": "https://github.com/a/b", "branch": "dev"}`: "branch",
	} {
		maps := ParseMaps([]byte(`{"good": {"url": "https://github.com/a/b"}, "bad": `+entry+`}`), nil)
		assert.ErrorContains(t, maps.Err, cause, entry)
		repo, _ := maps.Tackle(Policy{ProjectID: "good", TackleMap: &Repository{}})
		assert.Nil(t, repo, "one bad entry unmaps every project")
	}
}

func TestPullRequestURL(t *testing.T) {
	own := &Repository{URL: "https://git.example.com/team/app"}
	for url, kept := range map[string]bool{
		"https://github.com/a/b/pull/12":                      true,
		"https://git.example.com/team/app/-/merge_requests/3": true,
		"https://git.example.com/team/app/pull-requests/3":    true,
		"https://git.example.co/team/app/pull/3":              false,
		"http://github.com/a/b/pull/12":                       false,
		"https://github.com/a/b/pull/12?x":                    false,
		"https://github.com/a/b/pull/12#x":                    false,
		"https://u@github.com/a/b/pull/12":                    false,
		"https://github.com/a/b/issues/12":                    false,
		"javascript:alert(1)":                                 false,
	} {
		assert.Equal(t, kept, PullRequestURL(url, own) == url, url)
	}
}
