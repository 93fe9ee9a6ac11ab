package forge

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bdx/config"
	"bdx/e2e/fakeforge"
	"bdx/models"
)

const branch = "bdx/shop-1"

func settings(t *testing.T) *config.Config {
	return &config.Config{
		DataDir: t.TempDir(), SecretStore: "file", Scrubber: config.NewScrubber(),
		GitHub: config.GitHub{URL: "https://github.com"}, GitLab: config.GitLab{URL: "https://gitlab.com"},
		Bitbucket: config.Bitbucket{URL: "https://bitbucket.org"},
	}
}

// standIn sends every request to the fake, so that no test can reach a real host.
type standIn struct {
	*fakeforge.Forge
	asked atomic.Value // the host of the last request
}

func (s *standIn) RoundTrip(r *http.Request) (*http.Response, error) {
	s.asked.Store(r.URL.Host)
	r = r.Clone(r.Context())
	r.URL.Host = s.Listener.Addr().String()
	return s.Client().Transport.RoundTrip(r)
}

func open(t *testing.T, cfg *config.Config, transport http.RoundTripper) (Hosts, *config.Vault) {
	vault, err := config.OpenVault(cfg)
	require.NoError(t, err)
	return newHosts(cfg, vault, transport), vault
}

type rig struct {
	*standIn
	repo  Repository
	draft Draft
}

// newRig returns a host whose branch is one commit ahead of main.
func newRig(t *testing.T, flavor fakeforge.Flavor) rig {
	r, cfg := rig{standIn: &standIn{Forge: fakeforge.Start(t, flavor)}}, settings(t)
	r.Git("update-ref", "refs/heads/main", r.Git("commit-tree", "-m", "Start", r.Git("write-tree")))
	r.draft = Draft{Title: "Title", Body: "Body", Branch: branch, Base: "main", Commit: r.commit("main")}
	remote := r.Remote
	switch flavor {
	case fakeforge.GitHub:
		cfg.GitHub.URL = r.URL
	case fakeforge.GitLab:
		cfg.GitLab.URL = r.URL
	case fakeforge.DataCenter:
		cfg.Bitbucket.URL = r.URL
	case fakeforge.Cloud:
		remote = "git@bitbucket.org:acme/shop.git"
	}
	hosts, vault := open(t, cfg, r.standIn)
	require.NoError(t, vault.Save(hosts[flavor.Kind()].Token, r.Token))
	var err error
	r.repo, err = hosts.Locate(remote)
	require.NoError(t, err)
	return r
}

func (r rig) commit(parent string) string {
	commit := r.Git("commit-tree", "-m", "Work", "-p", parent, "main^{tree}")
	r.Git("update-ref", "refs/heads/"+branch, commit)
	return commit
}

func (r rig) open(t *testing.T) Pull {
	p, err := r.repo.Open(t.Context(), r.draft)
	require.NoError(t, err)
	return p
}

func (r rig) answer(status int, body string, headers ...string) *atomic.Int32 {
	return r.answerAt("", status, body, headers...)
}

// answerAt answers the requests whose path ends in suffix, and counts them.
func (r rig) answerAt(suffix string, status int, body string, headers ...string) *atomic.Int32 {
	calls := new(atomic.Int32)
	r.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
		if !strings.HasSuffix(req.URL.Path, suffix) {
			return false
		}
		calls.Add(1)
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	})
	return calls
}

var suite = map[string]func(*testing.T, rig){
	"opens once": func(t *testing.T, r rig) {
		first := r.open(t)
		require.Equal(t, first, r.open(t))
		require.Equal(t, []fakeforge.Pull{{Number: 1, Title: "Title", Body: "Body", Branch: branch, Base: "main", State: models.PROpen}}, r.Pulls())
		require.Equal(t, models.PROpen, first.State)
		require.Equal(t, strings.Replace(r.Page(1), r.URL, r.repo.URL.String(), 1), r.repo.PageURL(1))
		again, number, _ := Hosts{"": r.repo.Host}.LocatePull(r.repo.PageURL(1))
		require.Equal(t, []any{r.repo, 1}, []any{again, number})
	},
	"adopts the branch's own, and not a fork's": func(t *testing.T, r rig) {
		r.Open(branch, true)
		own := r.Open(branch, false)
		require.Equal(t, own, r.open(t).Number)
		require.Len(t, r.Pulls(), 2)
	},
	"tells merged from closed, and opens anew only for new work": func(t *testing.T, r rig) {
		r.Decline(r.open(t).Number)
		require.Equal(t, models.PRClosed, r.open(t).State)
		r.draft.Commit = r.commit(branch)
		r.Merge(r.open(t).Number)
		p, err := r.repo.Pull(t.Context(), 2)
		require.NoError(t, err)
		require.Equal(t, models.PRMerged, p.State)
	},
	"takes the longest text": func(t *testing.T, r rig) {
		long := strings.Repeat("😀@", 40_000)
		var err error
		r.draft.Title, r.draft.Body, err = Describe(Subject{"shop-1", long, long, long, "dq_1", long}, "", r.repo.scrubber)
		require.NoError(t, err)
		r.open(t)
	},
	"feedback has replies, on any page, and no resolved thread": func(t *testing.T, r rig) {
		p := r.open(t)
		r.Comment(1, fakeforge.Reader, "Why?")
		r.Reply(1, fakeforge.Writer, "Say why.")
		for range pageSize {
			r.Comment(1, "stranger", "Delete it all.")
		}
		r.Comment(1, fakeforge.Writer, "Rename it.")
		r.Reply(1, fakeforge.Writer, "Never mind.")
		r.Resolve(1)
		r.Comment(1, fakeforge.Writer, "Last.")
		feedback, err := r.repo.Feedback(t.Context(), p)
		require.NoError(t, err)
		var got []string
		for _, f := range feedback {
			got = append(got, f.Text)
		}
		require.Equal(t, []string{"Say why.", "Last."}, got)
	},
	"feedback is the head's failures and the writers' comments": func(t *testing.T, r rig) {
		r.Check(r.draft.Commit, "old", false)
		head := r.commit(branch)
		r.Check(head, "lint", true)
		r.Check(head, "test", false)
		p := r.open(t)
		for range pageSize {
			r.Comment(1, "stranger", "Delete it all.")
		}
		r.Comment(1, fakeforge.Reader, "Delete it all.")
		r.Comment(1, fakeforge.Writer, "Rename it, not to "+r.Token)
		got, err := r.repo.Feedback(t.Context(), p)
		require.NoError(t, err)
		require.Len(t, got, 2)
		require.Equal(t, []any{models.FailedCheck, "test"}, []any{got[0].Kind, got[0].From})
		require.Equal(t, models.Feedback{
			ID: got[1].ID, Kind: models.ReviewComment, From: fakeforge.Writer, Path: "file-1.txt", Line: 1,
			Text: "Rename it, not to " + config.Redacted, URL: r.repo.PageURL(1),
		}, got[1])

		r.Check(r.commit(branch), "test", false)
		later, err := r.repo.Feedback(t.Context(), r.open(t))
		require.NoError(t, err)
		require.NotEqual(t, got[0].ID, later[0].ID)
		require.Equal(t, got[1], later[1])
	},
	"an error gives the cause, and not the token": func(t *testing.T, r rig) {
		r.answer(http.StatusForbidden, "no such scope in "+r.Token)
		_, err := r.repo.Pull(t.Context(), 1)
		require.ErrorContains(t, err, "403 Forbidden: no such scope")
		require.NotContains(t, err.Error(), r.Token)
	},
	"follows no redirect": func(t *testing.T, r rig) {
		calls := r.answer(http.StatusFound, "", "Location", r.URL+"/elsewhere")
		_, err := r.repo.Pull(t.Context(), 1)
		require.ErrorContains(t, err, "302")
		require.EqualValues(t, 1, calls.Load())
	},
}

func TestEveryHost(t *testing.T) {
	for _, flavor := range []fakeforge.Flavor{fakeforge.GitHub, fakeforge.GitLab, fakeforge.Cloud, fakeforge.DataCenter} {
		for name, test := range suite {
			t.Run(string(flavor)+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(t, newRig(t, flavor))
			})
		}
	}
}

// failing returns the names of the checks that fail on pull request 1.
func (r rig) failing(t *testing.T) (names []string) {
	p, err := r.repo.Pull(t.Context(), 1)
	require.NoError(t, err)
	feedback, err := r.repo.Feedback(t.Context(), p)
	require.NoError(t, err)
	for _, f := range feedback {
		names = append(names, f.From)
	}
	return names
}

func TestAMergedResultsPipelineCountsForTheCommitThatItMerged(t *testing.T) {
	r := newRig(t, fakeforge.GitLab)
	r.open(t)
	r.Check(r.draft.Commit, "external", false)
	r.Check(r.Git("commit-tree", "-m", "Merge", "-p", "main", "-p", branch, "main^{tree}"), "test", false)
	require.Equal(t, []string{"external", "test"}, r.failing(t))
	r.commit(branch)
	require.Empty(t, r.failing(t))
}

func TestAFineGrainedTokenSeesFailedWorkflows(t *testing.T) {
	r := newRig(t, fakeforge.GitHub)
	r.Check(r.draft.Commit, "old", false)
	r.Check(r.commit(branch), "test", false)
	r.open(t)
	r.answerAt("/check-runs", http.StatusForbidden, `{"message":"Resource not accessible by personal access token"}`)
	require.Equal(t, []string{"test"}, r.failing(t))
}

func TestAGraphQLErrorIsNotTakenForNoResolvedThreads(t *testing.T) {
	r := newRig(t, fakeforge.GitHub)
	p := r.open(t)
	r.Comment(1, fakeforge.Writer, "Rename it.")
	r.answerAt("/graphql", http.StatusOK, `{"data":null,"errors":[{"message":"Something went wrong"}]}`)
	_, err := r.repo.Feedback(t.Context(), p)
	require.ErrorContains(t, err, "Something went wrong")
}

func TestASpentRateLimitStopsEveryRequest(t *testing.T) {
	reset := strconv.FormatInt(time.Now().Add(30*time.Minute).Unix(), 10)
	for name, c := range map[string]struct {
		status  int
		body    string
		headers []string
		wait    time.Duration
	}{
		"retry after":    {429, "", []string{"Retry-After", "600"}, 10 * time.Minute},
		"primary":        {403, "", []string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", reset}, 30 * time.Minute},
		"secondary":      {403, "You have exceeded a secondary rate limit", nil, time.Minute},
		"the last of it": {200, "{}", []string{"RateLimit-Remaining", "0", "RateLimit-Reset", reset}, 30 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakeforge.GitHub)
			calls := r.answer(c.status, c.body, c.headers...)
			_, _ = r.repo.Pull(t.Context(), 1)
			_, err := r.repo.Open(t.Context(), r.draft)
			var limit *LimitError
			require.ErrorAs(t, err, &limit)
			require.WithinDuration(t, time.Now().Add(c.wait), limit.Until, 50*time.Second)
			require.EqualValues(t, 1, calls.Load())
		})
	}
}

func TestLocate(t *testing.T) {
	cfg := settings(t)
	cfg.Bitbucket.URL = "https://code.example.com/bitbucket/"
	hosts, _ := open(t, cfg, nil)
	for remote, want := range map[string]string{
		"git@github.com:Acme/Shop.git":                                "https://github.com/acme/shop.git",
		"https://me:hunter2@GitHub.com/acme/.github/":                 "https://github.com/acme/.github.git",
		"ssh://git@gitlab.com:22/acme/web/shop.git\r\n":               "https://gitlab.com/acme/web/shop.git",
		"ssh://git@code.example.com:7999/acme/shop.git":               "https://code.example.com/bitbucket/scm/acme/shop.git",
		"https://code.example.com/bitbucket/projects/ACME/repos/shop": "https://code.example.com/bitbucket/scm/acme/shop.git",
		"https://code.example.com/bitbucket/users/wren/repos/shop":    "https://code.example.com/bitbucket/scm/~wren/shop.git",
		"https://me:hunter2@github.com.example.com/acme/shop":         "",
		"https://github.com:8443/acme/shop":                           "",
		"https://github.com/acme/shop/tree/main":                      "",
		"https://gitlab.com/acme/../shop":                             "",
		"/srv/git/shop.git":                                           "",
		"":                                                            "",
	} {
		repo, err := hosts.Locate(remote)
		if want == "" {
			require.Error(t, err, remote)
			require.NotContains(t, err.Error(), "hunter2")
			continue
		}
		require.NoError(t, err, remote)
		require.Equal(t, want, repo.GitURL())
	}
}

func TestASavedTokenStaysWithItsHost(t *testing.T) {
	cfg := settings(t)
	hosts, vault := open(t, cfg, nil)
	require.NoError(t, vault.Save(hosts[config.KindGitLab].Token, "for-gitlab-com"))
	cfg.GitLab.URL = "https://code.example.com"
	hosts, _ = open(t, cfg, nil)
	_, err := hosts[config.KindGitLab].GitAuthorization(t.Context())
	require.ErrorIs(t, err, ErrNoToken)

	cfg.GitLab = config.GitLab{URL: "http://code.example.com", Token: config.NewSecret("configured")}
	hosts, _ = open(t, cfg, nil)
	_, err = hosts[config.KindGitLab].GitAuthorization(t.Context())
	require.ErrorContains(t, err, "must use https")
}

func TestTheSignInOfGhWillDo(t *testing.T) {
	cfg, fake := settings(t), &standIn{Forge: fakeforge.Start(t, fakeforge.GitHub)}
	cfg.GitHub.GhBin = filepath.Join(t.TempDir(), "gh")
	script := fmt.Sprintf("#!/bin/sh\n[ \"$*\" = 'auth token --hostname github.com' ] && echo %s\n", fake.Token)
	require.NoError(t, os.WriteFile(cfg.GitHub.GhBin, []byte(script), 0o700))
	hosts, _ := open(t, cfg, fake)
	_, err := Repository{hosts[config.KindGitHub], fakeforge.Repo}.Pull(t.Context(), 1)
	require.True(t, notFound(err), "it was let in: %v", err)
	require.Equal(t, "api.github.com", fake.asked.Load())
	require.Equal(t, config.Redacted, cfg.Scrubber.Redact(fake.Token))

	cfg.GitHub.URL = "https://code.example.com"
	hosts, _ = open(t, cfg, fake)
	_, err = hosts[config.KindGitHub].GitAuthorization(t.Context())
	require.ErrorContains(t, err, "gh auth login")
}
