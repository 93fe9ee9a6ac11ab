package models

import (
	"encoding/json"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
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

// A name is its own address, so no browser may rewrite it, and typing it again finds the same page.
func FuzzPageName(f *testing.F) {
	for _, seed := range []string{" /Code/My Parser/ ", "a/../b", "a//b", "\u212a.md", "PG_" + strings.Repeat("0", 32)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		name, err := PageName(typed)
		if err != nil {
			return
		}
		address := Page{Name: name}.Path()
		require.Equal(t, address, (&url.URL{Path: path.Clean(address)}).EscapedPath())
		require.False(t, IsPageID(name))
		again, err := PageName(name)
		require.NoError(t, err)
		require.Equal(t, name, again)
	})
}

// An editor sends back what it was shown. That is no change, and a checkbox costs no text.
func FuzzBulletText(f *testing.F) {
	for _, seed := range []string{"[X]\tdone\r\n", "[] [ ] twice", "[x]", "[x]not a box", "\ufeff [ ]\n\nnext"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		insert := Edit{Op: EditInsert, Text: text}
		if insert.Normalize() != nil {
			return
		}
		var o Outline
		b, err := o.Apply("ada", insert)
		require.NoError(t, err)
		marker, kept := strings.CutSuffix(insert.Text, b.Text)
		require.True(t, kept && (marker == "") == (b.Box == NoBox), "%+v", b)
		require.Regexp(t, `^(\[[ xX]?\]\s*)?$`, marker)

		if edit := (Edit{Op: EditText, Bullet: b.ID, Version: b.Version, Text: b.String()}); edit.Normalize() == nil {
			again, err := o.Apply("ada", edit)
			require.NoError(t, err)
			require.Equal(t, b, again)
		}
	})
}

// A typed line holds no key that acts, and a shell reads exactly the task from it.
func FuzzTypedLine(f *testing.F) {
	for _, seed := range []string{"", "it's done!", `'\''`, "one\r\ntwo\x03", "£5", "$PREFILL_1", strings.Repeat("'", 300)} {
		f.Add(seed)
	}
	word := regexp.MustCompile(`^(?:[\w./-]+|'[^']*'(?:\\''[^']*')*)$`)
	f.Fuzz(func(t *testing.T, task string) {
		typed := TypedLine([]string{"claude", "--", task})
		require.Regexp(t, `^claude -- [ -~]+$`, typed.Line)
		require.LessOrEqual(t, len(typed.Line), maxTypedLine)
		last := strings.TrimPrefix(typed.Line, "claude -- ")
		if last == `"$PREFILL_1"` {
			require.Equal(t, []string{"PREFILL_1=" + task}, typed.Variables)
			return
		}
		require.Regexp(t, word, last)
		require.Equal(t, task, strings.NewReplacer(`'\''`, "'", "'", "").Replace(strings.TrimPrefix(last, "'")))
	})
}

// A plan that passes is stored in a spelling that passes unchanged, and gives five cron fields.
func FuzzDigestPlan(f *testing.F) {
	f.Add(" Monday", "9:05 ", "UTC")
	f.Add("daily", "24:00", "")
	f.Add("daily", "00:00", "../UTC")
	f.Fuzz(func(t *testing.T, day, clock, zone string) {
		plan, err := DigestPlan{Day: day, Clock: clock, TimeZone: zone}.Checked()
		if err != nil {
			return
		}
		again, err := plan.Checked()
		require.NoError(t, err)
		require.Equal(t, plan, again)
		require.Regexp(t, `^[0-5]\d ([01]\d|2[0-3]) \* \* (\*|[a-z]{3})$`, plan.Cron())
	})
}
