package codehost

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakeforge"
	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
	"bdx/server/inbound"
)

const secret = "It's a Secret to Everybody"

type listener struct {
	*store.Store
	heard []models.PullRequestEvent
}

func (l *listener) HearOfPullRequest(_ context.Context, e models.PullRequestEvent) error {
	l.heard = append(l.heard, e)
	return nil
}

func (l *listener) receive(t *testing.T, kind, secret string, header http.Header, body []byte) error {
	delivery, err := Hook(kind, nil, l).Open(header, body, secret)
	if err == nil {
		_, err = delivery.Handle(t.Context())
	}
	return err
}

func TestPublishedSignatures(t *testing.T) {
	standard := http.Header{"Webhook-Id": {"msg_p5jXN8AQM9LWM0D4loKWxJek"}, "Webhook-Timestamp": {"1614265330"}}
	standard.Set("Webhook-Signature", "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=")
	for _, v := range []struct {
		verify       func(http.Header, []byte, string) error
		secret, body string
		header       http.Header
	}{
		{dialects["github"].verify, secret, "Hello, World!", http.Header{"X-Hub-Signature-256": {"sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"}}},
		{dialects["bitbucket"].verify, secret, "Hello World!", http.Header{"X-Hub-Signature": {"sha256=a4771c39fbe90f317c7824e83ddef3caae9cb3d976c214ace1f2937e133263c9"}}},
		{checkStandardSignature, "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", `{"test": 2432232314}`, standard},
	} {
		require.NoError(t, v.verify(v.header, []byte(v.body), v.secret))
		require.ErrorIs(t, v.verify(v.header, []byte(v.body+" "), v.secret), inbound.ErrSignature)
		require.ErrorIs(t, v.verify(http.Header{}, []byte(v.body), v.secret), inbound.ErrSignature)
	}
}

func TestGitLabsSecretChoosesTheScheme(t *testing.T) {
	const signing = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
	body := []byte("{}")
	signedAt := func(at time.Time) http.Header {
		hook, err := standardwebhooks.NewWebhook(signing)
		require.NoError(t, err)
		signature, err := hook.Sign("id", at, body)
		require.NoError(t, err)
		return http.Header{"Webhook-Id": {"id"}, "Webhook-Timestamp": {strconv.FormatInt(at.Unix(), 10)}, "Webhook-Signature": {signature}}
	}
	require.NoError(t, verifyGitLab(signedAt(time.Now()), body, signing))
	require.ErrorContains(t, verifyGitLab(signedAt(time.Now().Add(-time.Hour)), body, signing), "timestamp")
	require.Error(t, verifyGitLab(http.Header{"X-Gitlab-Token": {signing}}, body, signing))
	require.NoError(t, verifyGitLab(http.Header{"X-Gitlab-Token": {secret}}, body, secret))
	require.Error(t, verifyGitLab(http.Header{"X-Gitlab-Token": {"another"}}, body, secret))
	require.Error(t, verifyGitLab(http.Header{}, body, ""))
}

func TestSamplePayloads(t *testing.T) {
	const dir = "../../../../shared/samples/webhooks"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the sample payloads are not here")
	}
	type sample struct {
		event, repo, id string
		number          int
		state           models.PRState
	}
	const hello, foo = "Codertocat/Hello-World", "{bc771cbf-829e-4c4b-b71f-a0eb3ac2b860}"
	samples := map[string]sample{
		"github/ping":                                {event: "ping"},
		"github/pull_request.closed-merged":          {"pull_request", "anbraten/test-ready-release-go", "576689461", 62, models.PRMerged},
		"github/pull_request.closed-unmerged":        {"pull_request", hello, "186853002", 2, models.PRClosed},
		"github/pull_request_review.submitted":       {"pull_request_review", hello, "186853002", 2, ""},
		"github/pull_request_review_comment.created": {"pull_request_review_comment", hello, "186853002", 2, ""},
		"github/check_run.completed-failure":         {"check_run", hello, "186853002", 2, ""},
		"github/check_suite.completed-success":       {"check_suite", hello, "186853002", 2, ""},
		"github/workflow_run.completed-success":      {"workflow_run", "octo-org/octo-repo", "300029405", 2, ""},
		"gitlab/merge_request.merge":                 {"Merge Request Hook", "anbraten/woodpecker-test", "32059612", 4, models.PRMerged},
		"gitlab/merge_request.close":                 {"Merge Request Hook", "gitlab-org/hello-world", "4861503", 1, models.PRClosed},
		"gitlab/note.merge_request":                  {"Note Hook", "gitlab-org/hello-world", "4861503", 1, ""},
		"bitbucket-cloud/pullrequest.fulfilled":      {"pullrequest:fulfilled", "brydzewski/foo", foo, 1, models.PRMerged},
		"bitbucket-cloud/pullrequest.rejected":       {"pullrequest:rejected", "brydzewski/foo", foo, 2, models.PRClosed},
		"bitbucket-datacenter/pr.merged":             {"pr:merged", "PRJ/my-repo", "1", 3, models.PRMerged},
		"bitbucket-datacenter/pr.declined":           {"pr:declined", "PRJ/my-repo", "1", 2, models.PRClosed},
	}
	for name, s := range samples {
		t.Run(name, func(t *testing.T) {
			body, err := os.ReadFile(filepath.Join(dir, name+".json"))
			require.NoError(t, err)
			flavor, l := fakeforge.Flavor(filepath.Dir(name)), &listener{Store: storetest.Open(t)}
			var want []models.PullRequestEvent
			if s.number != 0 {
				want = append(want, models.PullRequestEvent{Host: flavor.Kind(), Repo: s.repo, RepoID: s.id, Number: s.number, State: s.state})
			}
			header := fakeforge.Sign(flavor, secret, s.event, body)
			require.ErrorIs(t, l.receive(t, flavor.Kind(), "another", header, body), inbound.ErrSignature)
			for range 2 { // the second is a redelivery
				require.NoError(t, l.receive(t, flavor.Kind(), secret, header, body))
				require.Equal(t, want, l.heard)
			}
			if flavor == fakeforge.GitHub {
				form := []byte(url.Values{"payload": {string(body)}}.Encode())
				header = fakeforge.Sign(flavor, secret, s.event, form)
				header.Set("Content-Type", "application/x-www-form-urlencoded")
				require.NoError(t, l.receive(t, flavor.Kind(), secret, header, form))
				require.Equal(t, append(want, want...), l.heard)
			}
		})
	}
}

func TestForksAndJunkAreNotHeard(t *testing.T) {
	for _, c := range []struct {
		flavor      fakeforge.Flavor
		event, body string
	}{
		{fakeforge.GitHub, "pull_request", `{"action":"closed","pull_request":{"number":1,"merged":true,"head":{"repo":{"id":SOURCE}},"base":{"repo":{"id":1}}}}`},
		{fakeforge.GitLab, "Merge Request Hook", `{"object_attributes":{"iid":1,"action":"merge","source_project_id":SOURCE,"target_project_id":1}}`},
		{fakeforge.Cloud, "pullrequest:fulfilled", `{"pullrequest":{"id":1,"source":{"repository":{"uuid":"SOURCE"}},"destination":{"repository":{"uuid":"1"}}}}`},
		{fakeforge.DataCenter, "pr:merged", `{"pullRequest":{"id":1,"fromRef":{"repository":{"id":SOURCE}},"toRef":{"repository":{"id":1}}}}`},
	} {
		for source, heard := range map[string]int{"1": 1, "2": 0, "null": 0} {
			l, body := &listener{Store: storetest.Open(t)}, []byte(strings.Replace(c.body, "SOURCE", source, 1))
			require.NoError(t, l.receive(t, c.flavor.Kind(), secret, fakeforge.Sign(c.flavor, secret, c.event, body), body))
			require.Len(t, l.heard, heard, "%s from %s", c.flavor, source)

			cut := bytes.TrimRight(body, "}")
			err := l.receive(t, c.flavor.Kind(), secret, fakeforge.Sign(c.flavor, secret, c.event, cut), cut)
			require.Equal(t, models.BadRequest, models.CodeOf(err))
		}
	}
}
