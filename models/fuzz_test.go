package models

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func readRequest(body []byte) (req Request, err error) {
	if err = DecodeStrict(body, &req); err == nil {
		err = req.Normalize()
	}
	return req, err
}

// A replay is compared with the stored request, so storing one must not change it.
func FuzzRequest(f *testing.F) {
	f.Add([]byte("\ufeff" + `{"operation":"tackle","idempotency_key":"12345678","issue_id":"app-4f2.1"}`))
	f.Add([]byte(`{"operation":"file","idempotency_key":"12345678","notes":" é\r\n","priority":0,"labels":[],"status":"open"}`))
	f.Add([]byte(`{"operation":"discuss","idempotency_key":"12345678","issue_id":"../x","intent":"close","message":"\ud800"}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		req, err := readRequest(body)
		if err != nil {
			require.Equal(t, BadRequest, CodeOf(err))
			return
		}
		if id := req.IssueID; id != "" {
			require.True(t, filepath.IsLocal(id) && filepath.Base(id) == id && id[0] != '-', "%q is no safe file name or argument", id)
		}
		stored, err := json.Marshal(req)
		require.NoError(t, err)
		again, err := readRequest(stored)
		require.NoError(t, err)
		require.Equal(t, req, again)
	})
}

func FuzzMaps(f *testing.F) {
	f.Add([]byte(`{"Shop":{"url":" https://GitHub.com/o/r/ ","ref":"v1.0","auto_create_pr":false}}`))
	f.Add([]byte(`{"a":{"url":"https://me:pw@host/o/r","ref":"--upload-pack"}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		maps := ParseMaps(text, nil)
		require.False(t, maps.Err != nil && len(maps.ByProject) > 0)
		for _, repo := range maps.ByProject {
			u, err := url.Parse(repo.URL)
			require.NoError(t, err)
			require.True(t, u.Scheme == "https" && u.User == nil && u.RawQuery+u.Fragment == "" && repo.Ref[0] != '-', "%+v", repo)
			again, err := RepositoryInput{repo.URL, repo.Ref, &repo.AutoCreatePR}.Repository()
			require.NoError(t, err)
			require.Equal(t, repo, again)
		}
	})
}

func FuzzPullRequestURL(f *testing.F) {
	f.Add("https://GitHub.com/o/r/pull/1")
	f.Add("https://git.example/o/r/-/merge_requests/2")
	f.Add("https://github.com@evil.example/o/r/pull/1")
	f.Fuzz(func(t *testing.T, raw string) {
		if kept := PullRequestURL(raw, &Repository{URL: "https://git.example/o/r"}); kept != "" {
			require.True(t, strings.HasPrefix(kept, "https://github.com/") || strings.HasPrefix(kept, "https://git.example/"), kept)
		}
	})
}

// What an admin approves is read again when it runs, and must mean the same.
func FuzzToolInput(f *testing.F) {
	for i := range Tools {
		f.Add(uint8(i), []byte(`{"page":" Shop ","title":"a \n b"}`))
		f.Add(uint8(i), []byte(`{"page":"shop","task":"one\r\ntwo"}`))
		f.Add(uint8(i), []byte(`{"page":"shop","task":"\ufeff \ufeffone\r\r\ntwo"}`))
		f.Add(uint8(i), []byte(`{"path":"/a/../b/"}`))
	}
	f.Fuzz(func(t *testing.T, which uint8, input []byte) {
		tool := Tools[int(which)%len(Tools)]
		args, err := tool.Parse(input)
		if err != nil {
			require.Equal(t, BadRequest, CodeOf(err))
			return
		}
		stored, err := json.Marshal(args)
		require.NoError(t, err)
		again, err := tool.Parse(stored)
		require.NoError(t, err)
		require.Equal(t, args, again)
	})
}
