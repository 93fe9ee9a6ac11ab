package pullrequests_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/e2e/fakeforge"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

func TestAMergeHeardByWebhookClosesTheIssueOnce(t *testing.T) {
	t.Parallel()
	r := withLedger(t, fakeforge.GitHub, noPolling)
	hook := "#!/bin/sh\ntouch '" + r.dir + "/hook-ran'\n"
	for _, name := range []string{"pre-push", "reference-transaction"} {
		require.NoError(t, os.WriteFile(filepath.Join(r.dir, ".git", "hooks", name), []byte(hook), 0o700))
	}
	fork := r.forge.Open(r.branch(), true)
	m := r.awaitState(r.tackle(), models.PROpen)
	require.Equal(t, r.forge.Page(2), m.GitPRURL)
	require.Equal(t, models.LandByPullRequest, m.Landing)
	pull := r.forge.Pulls()[1]
	require.Contains(t, pull.Body, "Done, @\u200beveryone. Fixes #\u200b7.")
	require.Equal(t, []string{r.issue + ": Tell @\u200beveryone", "main"}, []string{pull.Title, pull.Base})
	r.awaitPush(r.followUp(m, "echo more >> file-1.txt"))
	require.NoFileExists(t, filepath.Join(r.dir, "hook-ran"))

	r.forge.Merge(fork)
	r.forge.Announce(r.InboundURL, fork)
	r.awaitState(m, models.PROpen)
	require.Equal(t, "open", r.inLedger())

	r.forge.Merge(2)
	r.forge.Announce(r.InboundURL, 2)
	require.Equal(t, "closed", r.awaitState(m, models.PRMerged).IssueStatus)
	require.Equal(t, "closed Merged: "+m.GitPRURL, r.inLedger())
	require.Len(t, r.forge.Pulls(), 2)

	// Later work gets a pull request of its own, and old news closes nothing.
	r.ledger.Run(t, "reopen", r.issue)
	r.forge.Announce(r.InboundURL, 2)
	r.followUp(m, "echo later >> file-1.txt")
	require.Equal(t, r.forge.Page(3), r.awaitState(m, models.PROpen).GitPRURL)
	require.Equal(t, "open", r.inLedger())

	require.NoError(t, r.Stop())
	kept := r.Log() + harness.ReadTree(t, r.DataDir) + harness.ReadTree(t, filepath.Join(r.dir, ".git"))
	for _, form := range []string{r.forge.Token, base64.StdEncoding.EncodeToString([]byte("x-access-token:" + r.forge.Token))} {
		require.False(t, strings.Contains(kept, form), "the token was written down")
	}
}

func TestWorkThatAMergeOvertakesGetsAnotherPullRequest(t *testing.T) {
	t.Parallel()
	r := withExport(t, fakeforge.GitHub, noPolling)
	m := r.awaitState(r.tackle(), models.PROpen)
	merge := sync.OnceFunc(func() { r.forge.Merge(1) })
	r.forge.Intercept(func(_ http.ResponseWriter, req *http.Request) bool {
		if strings.HasSuffix(req.URL.RequestURI(), "git-receive-pack") {
			merge()
		}
		return false
	})
	r.awaitPush(r.followUp(m, "echo more >> file-1.txt"))
	r.AwaitRecord(t, m, func(m models.Record) bool { return m.PRState == models.PROpen && m.GitPRURL == r.forge.Page(2) })
}

func TestKill9BetweenPushAndPullRequest(t *testing.T) {
	t.Parallel()
	r := withLedger(t, fakeforge.GitLab, fastPolling)
	reached := make(chan struct{})
	arrive := sync.OnceFunc(func() { close(reached) })
	r.forge.Intercept(func(_ http.ResponseWriter, req *http.Request) bool {
		if req.Method != http.MethodPost || !strings.HasPrefix(req.URL.Path, "/api/") {
			return false
		}
		_, _ = io.Copy(io.Discard, req.Body)
		arrive()
		<-req.Context().Done()
		return true
	})
	m := r.tackle()
	r.awaitPush(m.Branch)
	<-reached
	r.Kill9()
	r.forge.Intercept(nil)
	require.Empty(t, r.forge.Pulls())
	require.NoError(t, r.Start())

	m = r.awaitState(m, models.PROpen)
	require.Len(t, r.forge.Pulls(), 1)
	r.forge.Merge(1) // and no webhook says so
	r.awaitState(m, models.PRMerged)
	require.Equal(t, "closed Merged: "+r.forge.Page(1), r.inLedger())
}

func TestClosedUnmergedIsShownAndFreesTheIssue(t *testing.T) {
	t.Parallel()
	r := withLedger(t, fakeforge.DataCenter, noPolling)
	m := r.awaitState(r.tackle(), models.PROpen)
	r.ledger.Run(t, "update", r.issue, "--claim", "--actor="+m.LedgerActor())
	r.forge.Decline(1)
	r.forge.Announce(r.InboundURL, 1)
	r.awaitState(m, models.PRClosed)
	require.Equal(t, "open", r.inLedger())
	require.Contains(t, r.CLI(t, "show", m.ID), "closed unmerged")
	require.Contains(t, r.HTTP(t, "GET", "/missions/"+m.ID, "").Body, "Closed unmerged")
}

func TestAFailedPushIsReportedAndRetried(t *testing.T) {
	t.Parallel()
	r := withExport(t, fakeforge.GitHub, fastPolling)
	r.forge.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		http.Error(w, "down for repairs", http.StatusServiceUnavailable)
		return true
	})
	m := r.awaitNote(r.tackle(), "could not be pushed")
	require.Equal(t, models.PROpening, m.PRState)
	require.Regexp(t, `(?s)id="need-`+m.ID+`".*could not be pushed`, r.HTTP(t, "GET", "/", "").Body)
	harness.Eventually(t, func() error {
		if log, _ := os.ReadFile(filepath.Join(r.DataDir, "alerts.jsonl")); !strings.Contains(string(log), "the work is safe on the branch "+m.Branch) {
			return fmt.Errorf("no alert in %s", log)
		}
		return nil
	})
	r.forge.Intercept(nil)
	r.AwaitRecord(t, m, func(m models.Record) bool { return m.PRState == models.PROpen && m.PRNote == "" })

	r.forge.Merge(1)
	require.Contains(t, r.awaitState(m, models.PRMerged).IssueNote, "To close it: bd close "+r.issue)
}

func TestAPushReplacesOnlyBdxsOwnCommits(t *testing.T) {
	t.Parallel()
	r := withExport(t, fakeforge.GitHub, noPolling)
	m := r.awaitState(r.tackle(), models.PROpen)
	local := r.followUp(m, "git commit -q --amend -m Reworded")
	require.NotEqual(t, m.Branch, local)
	r.awaitPush(local)

	theirs := r.forge.Git("commit-tree", "-m", "A reviewer's", "-p", r.branch(), r.branch()+"^{tree}")
	r.forge.Git("update-ref", "refs/heads/"+r.branch(), theirs)
	r.followUp(m, "echo more >> file-1.txt")
	r.awaitNote(m, "someone else has pushed")
	require.Equal(t, theirs, r.forge.Tip(r.branch()))

	// The advice works.
	r.git("switch", "-q", local)
	r.git("pull", "-q", "--no-rebase", "--no-edit", r.forge.Dir, r.branch())
	r.git("switch", "-q", "main")
	r.awaitPush(r.followUp(m, "echo again >> file-1.txt"))
	r.AwaitRecord(t, m, func(m models.Record) bool { return m.PRNote == "" })

	// Having pushed their commit does not make it bdx's to drop.
	r.followUp(m, "git reset -q --soft main && git commit -q -m Squashed")
	r.awaitNote(m, "someone else has pushed")
	r.forge.Git("merge-base", "--is-ancestor", theirs, r.branch())
}

func TestAMapOptsInAProjectThatOtherwiseOpensNone(t *testing.T) {
	t.Parallel()
	r := withExport(t, fakeforge.GitLab, noPolling, "BDX_CONFIG=")
	m := r.tackle()
	require.Empty(t, string(m.Landing)+string(m.PRState))

	r.git("remote", "remove", "origin")
	r.CLI(t, "map", "--project", r.project, r.forge.URL+"/"+fakeforge.Repo)
	require.Equal(t, r.forge.Page(1), r.awaitState(r.tackle(), models.PROpen).GitPRURL)
}

func TestARemoteProvidersPullRequestIsFollowed(t *testing.T) {
	t.Parallel()
	runner := fakerunner.Start(fakerunner.Options{})
	t.Cleanup(runner.Close)
	r := withLedger(t, fakeforge.GitHub, append(harness.WebhookEnv(runner, "another"), fastPolling)...)
	r.CLI(t, "map", "--project", r.project, r.forge.URL+"/"+fakeforge.Repo)
	r.forge.Git("update-ref", "refs/heads/theirs", r.forge.Git("commit-tree", "-m", "Work", "-p", "main", "main^{tree}"))
	report := func(page string) models.Record {
		m := r.Dispatch(t, r.project, models.Request{Operation: models.OpTackle, IssueID: r.issue})
		r.AwaitRecord(t, m, func(m models.Record) bool { return m.Status.Started() })
		runner.Runs()[len(runner.Runs())-1].Finish(fakerunner.Result{PRURL: page})
		return r.Await(t, m, models.Succeeded)
	}
	require.Empty(t, report(r.forge.URL+"/acme/another/pull/1").PRState)

	m := report(r.forge.Page(r.forge.Open("theirs", false)))
	require.Equal(t, models.PROpen, m.PRState)
	r.forge.Merge(1)
	r.awaitState(m, models.PRMerged)
	require.Equal(t, "closed Merged: "+r.forge.Page(1), r.inLedger())
}

func TestSecretsSavedInTheConsoleTakeEffect(t *testing.T) {
	t.Parallel()
	r := withExport(t, fakeforge.GitLab, noPolling, "BDX_GITLAB_TOKEN=", "BDX_GITLAB_WEBHOOK_SECRET=")
	m := r.awaitNote(r.tackle(), "bdx has no token")
	for name, value := range map[string]string{"gitlab.token@" + r.forge.Listener.Addr().String(): r.forge.Token, "gitlab.webhook_secret": r.forge.Secret} {
		path := "/api/console/secrets/" + name
		require.Contains(t, r.HTTP(t, "GET", models.IntegrationsPage, "").Body, "PUT "+path)
		require.Equal(t, http.StatusOK, r.HTTP(t, "PUT", path, fmt.Sprintf(`{"value":%q}`, value)).Status)
	}
	harness.Eventually(t, func() error {
		resp, err := http.Get(r.InboundURL + "/echo/health")
		if err != nil {
			return err
		}
		return resp.Body.Close()
	})
	r.awaitState(m, models.PROpen)
	r.forge.Merge(1)
	r.forge.Announce(r.InboundURL, 1)
	r.awaitState(m, models.PRMerged)
}
