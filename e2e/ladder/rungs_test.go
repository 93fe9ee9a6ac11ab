package ladder

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakedevin"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func TestTaskCreateFilesOneIssueHoweverOftenItIsAsked(t *testing.T) {
	r := prepare(t).withLedger().started()
	args := models.TaskArgs{Target: models.Target{Page: "Demo/"}, Title: "--help; $(touch x)", Description: "Line one\r\nLine two"}
	c, err := r.try(models.ToolTaskCreate, args, "one-key-for-both")
	require.NoError(t, err)
	assert.Contains(t, r.asked(c, c.Tool).Detail, args.Title)
	assert.Empty(t, r.issues())

	c = r.ended(r.approve(c, c.Tool), models.Succeeded)
	assert.Equal(t, "admin", c.ApprovedBy)
	again, err := r.try(models.ToolTaskCreate, args, "one-key-for-both")
	require.NoError(t, err)
	assert.Equal(t, c.ID, again.ID)
	assert.Equal(t, map[string]string{c.Result.IssueID: "open"}, r.issues())
	assert.Contains(t, r.CLI(t, "pages", "show", page), "- [ ] "+c.Result.IssueID+" - "+args.Title+"\n")

	args.Title = "Another"
	_, err = r.try(models.ToolTaskCreate, args, "one-key-for-both")
	assert.Equal(t, models.Conflict, models.CodeOf(err))
}

func TestPrefillRunsNothingUntilEnter(t *testing.T) {
	r := prepare(t, "BDX_TOOLS_RELAX=code.claude.prefill").started()
	const task = "--version\nit's the cart"
	c := r.ended(r.call(models.ToolClaudePrefill, models.PrefillArgs{RunArgs: models.RunArgs{Target: target, Task: task}}), models.Succeeded)
	assert.Equal(t, models.Relaxed, c.Gate)
	assert.Equal(t, c.Result.TerminalID, r.bullets(page, models.TerminalBullet)[0].Props.TerminalID)

	viewer, err := r.Attach(t.Context(), c.Result.TerminalID, 0, nil)
	require.NoError(t, err)
	_, err = viewer.Expect(t.Context(), "PREFILL_")
	require.NoError(t, err)
	assert.Empty(t, r.starts())
	require.NoError(t, viewer.Type(t.Context(), "\r"))
	_, err = viewer.Expect(t.Context(), "The cart is mended.")
	require.NoError(t, err)
	assert.Equal(t, []string{"-p", "--", task}, r.agentArgs())
}

func TestHeadlessRunLandsACard(t *testing.T) {
	r := prepare(t).started()
	const task = "--dangerously-skip-permissions '; touch escaped #\n$(touch escaped)"
	under, err := r.Client.EditPage(t.Context(), page, models.Edit{Op: models.EditInsert, Text: "Mend the cart"})
	require.NoError(t, err)
	c := r.call(models.ToolClaudeRun, models.RunArgs{Target: models.Target{Page: page, Bullet: under.Bullet.ID}, Task: task})
	r.ended(r.approve(c, c.Tool), models.Succeeded)
	assert.Equal(t, []string{"-p", "--", task}, r.agentArgs())
	assert.NoFileExists(t, filepath.Join(r.dir, "escaped"))

	c = r.call(models.ToolClaudeRun, models.RunArgs{Target: target, Task: "fail"})
	assert.Equal(t, 3, *r.ended(r.approve(c, c.Tool), models.Failed).Result.ExitCode)

	r.write(r.claude+".hold", "")
	c = r.approve(r.call(models.ToolClaudeRun, models.RunArgs{Target: target, Task: "wait"}), c.Tool)
	r.until("the third agent started", func() bool { return len(r.starts()) == 3 })
	r.CLI(t, "calls", "cancel", c.ID)
	r.ended(c, models.Cancelled)

	cards := r.bullets(page, models.CardBullet)
	require.Len(t, cards, 3)
	assert.Equal(t, 1, cards[0].Depth)
	assert.Contains(t, cards[0].Props.Detail, "The cart is mended.")
	assert.Contains(t, cards[0].Text, "Coding run finished")
	assert.Contains(t, cards[1].Text, "Coding run FAILED")
	assert.Contains(t, cards[2].Text, "Coding run cancelled")
}

func TestDevinRunIsAMission(t *testing.T) {
	devin := fakedevin.Start(t, nil)
	r := prepare(t, append(devin.Env(), "BDX_DISPATCH_DEVIN_REQUESTS_PER_SECOND=100")...).started()
	r.CLI(t, "pages", "new", "plans/shop", "--repo", harness.RepositoryURL) // a page of no project
	launch := func() (models.Call, *fakedevin.Session) {
		before := len(devin.Sessions())
		c := r.call(models.ToolDevinRun, models.RunArgs{Target: models.Target{Page: "plans/shop"}, Task: "Mend the cart"})
		assert.Contains(t, r.asked(c, c.Tool).Detail, harness.RepositoryURL)
		assert.Len(t, devin.Sessions(), before)
		r.approve(c, c.Tool)
		r.until("a session started", func() bool { return len(devin.Sessions()) > before })
		return c, devin.Sessions()[before]
	}

	c, session := launch()
	r.until("the session is on the page", func() bool { return r.bullets("plans/shop", models.OutputBullet)[0].Props.URL == session.URL() })
	assert.Equal(t, []string{"example/shop"}, session.Created.Repos)
	r.started()
	session.Say("Done, with " + fakedevin.Key)
	session.OpenPullRequest(harness.RepositoryURL + "/pull/7")
	session.Set("running", "finished")
	c = r.ended(c, models.Succeeded)
	assert.Equal(t, harness.RepositoryURL+"/pull/7", r.bullets("plans/shop", models.CardBullet)[0].Props.URL)
	assert.Contains(t, r.CLI(t, "show", c.Result.MissionID), "succeeded")

	c, session = launch()
	session.Say("Which cart?")
	session.Set("running", "waiting_for_user")
	r.ended(c, models.Failed)
	outputs := r.bullets("plans/shop", models.OutputBullet)
	assert.Equal(t, "Which cart?", outputs[len(outputs)-1].Props.Detail)
	c, _ = launch()
	r.CLI(t, "calls", "cancel", c.ID)
	r.ended(c, models.Cancelled)

	shown := r.CLI(t, "pages", "show", "plans/shop")
	assert.Contains(t, shown, "Which cart?")
	assert.NotContains(t, shown, fakedevin.Key)
	assert.Len(t, devin.Sessions(), 3)
}

func TestResultsAreFiled(t *testing.T) {
	r := prepare(t).started()
	const script = "#!/bin/sh\n  echo '<b>'"
	out := r.CLI(t, "call", "code.result.file", "page=demo", "title=A script", "text="+script, "name=Tidy Up", "url="+harness.RepositoryURL+"/pull/1")
	assert.Contains(t, out, "code.result.file  succeeded")
	assert.Equal(t, script, r.bullets("code/tidy-up", models.OutputBullet)[0].Props.Detail)
	assert.Equal(t, "/pages/code/tidy-up", r.bullets(page, models.OutputBullet)[0].Props.URL)
	assert.Len(t, r.bullets(page, models.CardBullet), 1)
}

func TestInstallIsBoundToTheReviewedBytes(t *testing.T) {
	r := prepare(t).started()
	args := models.PluginArgs{Path: r.plugin()}
	installed := func() api.Plugins {
		list, err := r.Client.Plugins(t.Context())
		require.NoError(t, err)
		return list
	}
	review := r.ended(r.call(models.ToolPluginInspect, args), models.Succeeded).Result.Text
	c := r.call(models.ToolPluginInstall, args)
	assert.Contains(t, r.asked(c, c.Tool).Detail, review[:20])
	require.NoError(t, os.WriteFile(filepath.Join(args.Path, "clock.html"), []byte("<p>moon"), 0o600))
	r.ended(r.approve(c, c.Tool), models.Failed)
	assert.Empty(t, installed().Plugins)

	r.ended(r.approve(r.call(c.Tool, args), c.Tool), models.Succeeded)
	assert.Len(t, installed().Plugins, 1)
}
