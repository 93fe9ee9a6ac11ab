package git

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/config"
	"bdx/models"
)

func TestWhateverIsLeftArrives(t *testing.T) {
	const (
		commit   = `echo work >b; git add b; git commit -qm work; `
		conflict = `git checkout -qb other; echo theirs >a; git commit -qam theirs; git checkout -q bdx/x-1; echo ours >a; git commit -qam ours; `
	)
	for name, c := range map[string]struct{ script, object, branches string }{
		"uncommitted":        {`echo work >b`, "bdx/x-1:b", "bdx/x-1"},
		"committed":          {commit, "bdx/x-1:b", "bdx/x-1"},
		"detached":           {`git checkout -q --detach; ` + commit, "bdx/x-1:b", "bdx/x-1"},
		"on another branch":  {`git checkout -qb other; ` + commit + `git checkout -q main`, "bdx/x-1:b", "bdx/x-1"},
		"on two branches":    {`git checkout -qb other; ` + commit + `git checkout -q bdx/x-1; echo >c`, "bdx/x-1+2:b", "bdx/x-1 bdx/x-1+2"},
		"on a packed branch": {`git checkout -qb other; ` + commit + `git checkout -q main; git pack-refs --all`, "bdx/x-1:b", "bdx/x-1"},
		"on a nested branch": {`git checkout -qb a/b/c; ` + commit + `git checkout -q main`, "bdx/x-1:b", "bdx/x-1"},
		"in a packed stash":  {`echo work >a; git stash -q; git pack-refs --all`, "bdx/x-1+2:a", "bdx/x-1+2"},
		"unrelated history":  {`git checkout -q --orphan other; echo work >b`, "bdx/x-1:b", "bdx/x-1"},
		"stashed":            {`echo work >a; git stash -q; echo more >a; git stash -q`, "bdx/x-1+3:a", "bdx/x-1+2 bdx/x-1+3"},
		"mid-merge":          {conflict + `git merge other || echo work >b`, "bdx/x-1:b", "bdx/x-1"},
		"mid-rebase":         {conflict + commit + `git rebase other || true`, "bdx/x-1+2:b", "bdx/x-1 bdx/x-1+2"},
		"stale locks":        {`echo work >b; touch .git/index.lock .git/HEAD.lock .git/refs/heads/bdx/x-1.lock`, "bdx/x-1:b", "bdx/x-1"},
		"no identity":        {`git config --remove-section user; git config user.useConfigOnly true; git config commit.gpgSign true; echo work >b`, "bdx/x-1:b", "bdx/x-1"},
		"failing hooks":      {`mkdir .git/hooks; for h in pre-commit reference-transaction; do ln -s /bin/false .git/hooks/$h; done; echo work >b`, "bdx/x-1:b", "bdx/x-1"},
		"hidden from status": {`git config status.showUntrackedFiles no; echo work >b`, "bdx/x-1:b", "bdx/x-1"},
		"assumed unchanged":  {`git update-index --assume-unchanged a; echo work >a`, "bdx/x-1:a", "bdx/x-1"},
		"broken index":       {`echo junk >.git/index; echo work >b`, "bdx/x-1:b", "bdx/x-1"},
		"without .git":       {`rm -rf .git; echo work >b`, "bdx/x-1:b", "bdx/x-1"},
		"nested repository":  {`git init -q lib; echo work >lib/b`, "bdx/x-1+lib:b", "bdx/x-1 bdx/x-1+lib"},
		"unreadable folder":  {`mkdir -p d/e; echo work >d/e/b; chmod 0 d/e/b d/e d`, "bdx/x-1:d/e/b", "bdx/x-1"},
		"unreadable file":    {`echo work >a; chmod 0 a`, "bdx/x-1:a", "bdx/x-1"},
		"unreadable clone":   {`echo work >b; chmod 0 .git .`, "bdx/x-1:b", "bdx/x-1"},
		"worktree elsewhere": {`cd "$TMPDIR"; git -C "$OLDPWD" worktree add -q --detach "$PWD/wt"; mkdir wt/d; echo work >wt/d/b; chmod 0 wt/d wt`, "bdx/x-1+wt:d/b", "bdx/x-1+wt"},
		"repository in one":  {`git worktree add -q ~/wt; git init -q ~/wt/lib; echo work >~/wt/lib/b`, "bdx/x-1+lib:b", "bdx/x-1+lib bdx/x-1+wt"},
		"deleted worktree":   {`git worktree add -q ~/wt; rm -r ~/wt; echo work >b`, "bdx/x-1:b", "bdx/x-1"},
		"ignored worktree":   {`echo wt >>.git/info/exclude; git worktree add -q wt; echo work >wt/b`, "bdx/x-1+wt:b", "bdx/x-1+wt"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, oneCommit)
			r.agent(r.mustTake("m1"), c.script)
			work := r.mustCollect("m1")
			require.Equal(t, c.branches, r.branches())
			require.Equal(t, "work", r.user(`git fsck --no-dangling; git show `+c.object))
			require.Len(t, work.Notes, strings.Count(c.branches, "+"))
		})
	}
}

func TestNoChangeMakesNoBranch(t *testing.T) {
	r := newRig(t, oneCommit)
	r.agent(r.mustTake("m1"), `mkdir empty; touch a; git checkout -qb other`)
	require.Zero(t, r.mustCollect("m1"))
	require.Zero(t, r.mustCollect("never taken"))
	require.Empty(t, r.branches())
}

func TestTheUsersBranchesNeverMove(t *testing.T) {
	for name, c := range map[string]struct{ user, agent, branch, note string }{
		"checked out":   {user: `git checkout -q bdx/x-1`, branch: "bdx/x-1+2", note: "is checked out"},
		"in a worktree": {user: `git worktree add -q ../review bdx/x-1`, branch: "bdx/x-1+2", note: "is checked out"},
		"being rebased": {user: `git checkout -q bdx/x-1; git rebase -x false main || true`, branch: "bdx/x-1+2", note: "is checked out"},
		"moved":         {user: `git branch -f bdx/x-1 main`, branch: "bdx/x-1+2", note: "was moved"},
		"rewritten":     {agent: `git commit -q --amend -m again`, branch: "bdx/x-1+2", note: "rewrote"},
		"renamed bdx":   {user: `git branch -m bdx/x-1 bdx`, branch: "bdx-x-1"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, oneCommit)
			clone := r.mustTake("m1")
			r.agent(clone, `echo 1 >b`)
			r.mustCollect("m1")
			r.user(c.user)
			before := r.user(`git show-ref --heads`)
			r.agent(clone, c.agent+"\necho 2 >b")
			work := r.mustCollect("m1")
			require.Equal(t, c.branch, work.Diff.Branch)
			require.Contains(t, strings.Join(work.Notes, " "), c.note)
			require.Subset(t, entries(r.user(`git show-ref --heads`), '\n'), entries(before, '\n'))

			r.agent(clone, `echo 3 >b`)
			r.mustCollect("m1")
			require.Equal(t, "3", r.user(`git show `+c.branch+`:b`))
		})
	}
}

func TestTheUsersCheckoutIsLeftAlone(t *testing.T) {
	r := newRig(t, oneCommit+`; git branch bdx; echo dirty >a; echo staged >s; git add s; echo private >untracked
		git remote add origin https://user:token@example.com/a/b
		for h in reference-transaction post-checkout post-index-change pre-auto-gc; do
			printf '#!/bin/sh\ntouch "%s/hooked"\n' "$PWD" >.git/hooks/$h; chmod +x .git/hooks/$h
		done`)
	const state = `ls -A . .git; cksum a s .git/index .git/HEAD .git/config`
	before := r.user(state)
	clone := r.mustTake("m1")
	require.NotContains(t, r.agent(clone, `ls; cat a .git/config; echo new >b`), "token")
	require.Equal(t, "bdx-x-1", r.mustCollect("m1").Diff.Branch)
	require.Equal(t, before, r.user(state))

	if err := sandboxFault(); err != nil {
		t.Skip(err)
	}
	for _, script := range []string{"cat .git/config", "cat untracked", "touch .git/objects/x", "touch .git/refs/heads/x"} {
		require.Contains(t, r.agent(clone, `cd '`+r.repo+`'; `+script+` || true`), "Permission denied", script)
	}
	r.agent(clone, `echo '* filter=x' >.gitattributes; git config filter.x.clean "touch '`+r.repo+`/hooked'; cat"`)
	r.mustCollect("m1")
	require.Equal(t, before, r.user(state), "the agent's filter ran outside the sandbox")
}

func TestCopiedFilesAreNeverCommitted(t *testing.T) {
	for name, script := range map[string]string{
		"left alone": `git add -A; git commit -qm work`,
		"unignored":  `echo '!*' >.gitignore`,
		"forced":     `git add -f .; git commit -qm work`,
		"removed":    `git add -f .; git commit -qm work; git rm -q .env; git commit -qm oops`,
		"stashed":    `git add b; git commit -qm work; git stash -q --all`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, `mkdir conf; echo >conf/tracked; git init -q -b main; git add .; git commit -qm one; echo SECRET | tee .env 'conf/[a] b'`)
			r.cfg.Projects["shop"] = config.Project{Copy: []string{".en*", "conf/", "missing"}}
			clone := r.mustTake("m1")
			require.Equal(t, "SECRET\nSECRET", r.agent(clone, `cat .env 'conf/[a] b'; echo work >b; `+script))
			r.mustCollect("m1")
			r.agent(clone, `echo more >>b`)
			require.Equal(t, "bdx/x-1", r.mustCollect("m1").Diff.Branch)
			require.Equal(t, "work\nmore", r.user(`git show bdx/x-1:b`))
			require.NotContains(t, r.user(`git cat-file --batch-all-objects --batch`), "SECRET")
		})
	}
}

func TestSubmodules(t *testing.T) {
	r := newRig(t, `mkdir ../lib; (cd ../lib; `+oneCommit+`; git commit -q --amend -m lib); `+oneCommit+`
		git submodule -q add ../lib 'deps/my lib'; git submodule -q add ../lib unused; git commit -qm lib; git submodule -q deinit unused`)
	clone := r.mustTake("m1")
	work := r.mustCollect("m1")
	require.Nil(t, work.Diff)
	require.Len(t, work.Notes, 1)
	require.Contains(t, work.Notes[0], "unused could not be set up")

	require.Equal(t, "one", r.agent(clone, `git status -s; cd 'deps/my lib'; cat a; echo work >a`))
	require.Equal(t, 1, r.mustCollect("m1").Diff.Files)
	require.Equal(t, "work\none", r.user(`c=$(git rev-parse 'bdx/x-1:deps/my lib'); cd 'deps/my lib'; git branch --contains $c | grep -q bdx/x-1; git show $c:a; cat a`))
	require.Equal(t, "work", r.agent(r.mustTake("m2"), `cat 'deps/my lib/a'`))

	r.agent(clone, `echo stray >unused/b`)
	r.mustCollect("m1")
	require.Equal(t, "stray", r.user(`git show bdx/x-1+unused:b`))
}

func TestSubmoduleThatTheUserLacksIsFetched(t *testing.T) {
	r := newRig(t, `mkdir ../lib; (cd ../lib; `+oneCommit+`; git commit -q --amend -m lib; git update-server-info); `+oneCommit)
	server := httptest.NewServer(http.FileServer(http.Dir(r.repo + "/../lib/.git")))
	defer server.Close()
	r.user(`git submodule -q add ../lib; git submodule -q deinit -f lib; git config -f .gitmodules submodule.lib.url ` + server.URL + `; git commit -qam lib`)
	clone := r.mustTake("m1")
	require.Zero(t, r.mustCollect("m1"))
	require.Equal(t, "one", r.agent(clone, `cat lib/a; echo work >lib/a`))
	r.mustCollect("m1")
	require.Equal(t, "work", r.agent(r.mustTake("m2"), `cat lib/a; echo more >lib/a`))
	r.mustCollect("m2")
	require.Equal(t, "bdx/x-1 bdx/x-1+lib", r.branches())
}

func TestUnsoundWorkStaysInItsClone(t *testing.T) {
	r := newRig(t, oneCommit)
	clone := r.mustTake("m1")
	r.agent(clone, `tree=$(printf '100644 blob %s\t.GIT\n' $(git rev-parse HEAD:a) | git mktree); git branch bad $(git commit-tree -m bad $tree)`)
	_, err := r.Collect(t.Context(), "m1")
	require.ErrorContains(t, err, clone.Root)
	require.ErrorContains(t, err, "hasDotgit")
	r.Release("m1")
	r.settle()
	require.DirExists(t, clone.Root)
	require.Empty(t, r.branches())
}

func TestCrashBeforeTheRecordIsSaved(t *testing.T) {
	r := newRig(t, oneCommit)
	r.agent(r.mustTake("m1"), `echo stashed >a; git stash -q; echo work >b`)
	before, err := r.recordOf("m1")
	require.NoError(t, err)
	work := r.mustCollect("m1")
	require.NoError(t, r.save(before))
	require.Equal(t, work, r.mustCollect("m1"))
	require.Equal(t, "bdx/x-1 bdx/x-1+2", r.branches())
}

func TestSweepSavesBeforeItRemoves(t *testing.T) {
	r := newRig(t, oneCommit)
	r.Warm(r.src)
	r.awaitSpare()
	unlinked := r.mustTake("unlinked")
	ended, live := r.mustTake("ended"), r.mustTake("live")
	r.awaitSpare()
	r.agent(ended, `echo ended >b; mkdir -p ro/x; chmod 500 ro`)
	r.agent(unlinked, `echo unlinked >b`)
	require.NoError(t, os.Remove(r.path(missionsDir, "unlinked")))

	r.restart()
	require.NoError(t, r.Sweep(t.Context(), func(mission string) bool { return mission == "live" }))
	r.settle()
	require.Equal(t, live.Root, r.user(`find '`+r.path(clonesDir)+`' '`+r.path(trashDir)+`' -mindepth 1 -maxdepth 1`))
	require.Equal(t, "unlinked\nended", r.user(`git show $(git branch --list 'bdx/clone*'):b bdx/x-1:b`))
}

func TestLongPatchIsCut(t *testing.T) {
	r := newRig(t, oneCommit)
	r.agent(r.mustTake("m1"), `seq 400000 >b`)
	diff := r.mustCollect("m1").Diff
	require.True(t, diff.Truncated)
	require.Equal(t, []int{400000, models.MaxPatch}, []int{diff.Added, len(diff.Patch)})
}

func BenchmarkCollectNothing(b *testing.B) {
	r := newRig(b, oneCommit)
	r.mustTake("m1")
	for b.Loop() {
		_, err := r.Collect(b.Context(), "m1")
		require.NoError(b, err)
	}
}
