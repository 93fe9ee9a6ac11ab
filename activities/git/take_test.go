package git

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"bdx/config"
	"bdx/models"
)

func TestMissionsStartFromTheDefaultBranch(t *testing.T) {
	const elsewhere = `; echo two >a; git commit -qam two`
	for name, c := range map[string]struct{ script, dir string }{
		"on a feature branch": {script: oneCommit + `; git checkout -qb feature` + elsewhere},
		"oddly named":         {script: oneCommit + `; git branch -m stable`},
		"named by origin": {script: oneCommit + `; git branch stable; git update-ref refs/remotes/origin/stable HEAD
			git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/stable` + elsewhere},
		"packed":          {script: oneCommit + `; git tag -a v1 -m v1; git checkout -qb x/main` + elsewhere + `; git gc -q`},
		"detached":        {script: oneCommit + `; git branch -m stable; git checkout -q --detach` + elsewhere},
		"with no branch":  {script: oneCommit + `; git checkout -q --detach; git branch -qD main`},
		"a worktree":      {oneCommit + `; git worktree add -q ../linked; (cd ../linked` + elsewhere + `)`, "../linked"},
		"a subfolder":     {`git init -q -b main; mkdir 'my app'; echo one >'my app/a'; git add .; git commit -qm one`, "my app"},
		"shallow":         {script: `git init -q -b main ../up; (cd ../up; git commit -q --allow-empty -m zero; ` + oneCommit + `); git clone -q --depth 1 "file://$PWD/../up" .`},
		"itself borrowed": {script: `mkdir ../up; (cd ../up; ` + oneCommit + `); git clone -q --shared ../up .`},
		"sha256":          {script: strings.Replace(oneCommit, "init", "init --object-format=sha256", 1)},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.script)
			r.src.Dir = filepath.Join(r.repo, c.dir)
			clone := r.mustTake("m1")
			require.Equal(t, "one\nbdx/x-1", r.agent(clone, `cat a; git log >/dev/null; git status -s; git branch --show-current; echo new >b`))
			diff := r.mustCollect("m1").Diff
			require.Equal(t, []int{1, 1, 0}, []int{diff.Files, diff.Added, diff.Removed})
			require.Equal(t, diff.Commit, r.user(`git fsck --no-dangling; git rev-parse bdx/x-1`))
		})
	}
}

func TestRepositoryWithoutCommits(t *testing.T) {
	r := newRig(t, `git init -q`)
	clone := r.mustTake("m1")
	require.Nil(t, r.mustCollect("m1").Diff)
	r.agent(clone, `echo new >b`)
	require.Contains(t, r.mustCollect("m1").Diff.Patch, "+new")
	require.Equal(t, "new", r.agent(r.mustTake("m2"), `cat b`))
}

func TestSourcesThatCannotBeUsed(t *testing.T) {
	r := newRig(t, `true`)
	_, err := r.Take(t.Context(), r.src, "m1", "x-1")
	require.ErrorIs(t, err, ErrNoRepository)
	r.user(oneCommit)
	r.src.Dir = r.user(`mkdir untracked; cd untracked; pwd`)
	_, err = r.Take(t.Context(), r.src, "m1", "x-1")
	require.ErrorIs(t, err, ErrNoRepository)
	r.src.Ref = "nope"
	_, err = r.Take(t.Context(), r.src, "m1", "x-1")
	require.ErrorContains(t, err, `no branch, tag or commit called "nope"`)
	r.src = Source{Project: "shop"}
	require.Empty(t, r.agent(r.mustTake("m1"), `ls`))
}

func TestMappedProjectIsFetchedIntoTheCache(t *testing.T) {
	r := newRig(t, oneCommit+`; git branch -m stable; git tag v1`)
	r.src = Source{Project: "shop", Remote: &models.Repository{URL: "file://" + r.repo, Ref: "main"}}
	r.Warm(r.src)
	r.awaitSpare()
	r.user(`echo two >a; git commit -qam two`)
	require.Equal(t, "two", r.agent(r.mustTake("m1"), `cat a; echo new >b`))
	require.Equal(t, 1, r.mustCollect("m1").Diff.Files)
	require.Equal(t, "new", r.agent(r.mustTake("m2"), `cat b`))
	require.Empty(t, r.branches())

	r.src.Ref = "v1"
	clone, err := r.Take(t.Context(), r.src, "m3", "x-2")
	require.NoError(t, err)
	require.Equal(t, "one", r.agent(clone, `cat a`))
}

func TestWarmSpare(t *testing.T) {
	r := newRig(t, oneCommit+`; echo key >.env`)
	r.cfg.Projects["shop"] = config.Project{Setup: `mkdir -p out; (pwd; cat a .env) >out/built; echo noise >>a`, Copy: []string{".env"}}
	r.Warm(r.src)
	r.awaitSpare()

	t.Run("is taken without a process", func(t *testing.T) {
		t.Setenv("PATH", "")
		r.mustTake("m1")
	})
	clone := r.mustTake("m1")
	require.Equal(t, clone.Root+"\none\nkey", r.agent(clone, `cat out/built`))
	require.Nil(t, r.mustCollect("m1").Diff, "setting up is not work")

	r.awaitSpare()
	r.user(`echo two >a; git commit -qam two`)
	require.Equal(t, "two\nkey", r.agent(r.mustTake("m2"), `tail -2 out/built; git status -s`))

	r.awaitSpare()
	r.user(`echo newer >.env`)
	require.Equal(t, "two\nnewer", r.agent(r.mustTake("m3"), `tail -2 out/built`))
}

func TestFailedSetupSaysWhyAndLeavesNothing(t *testing.T) {
	r := newRig(t, oneCommit)
	r.cfg.Projects["shop"] = config.Project{Setup: `echo no compiler; exit 3`}
	_, err := r.Take(t.Context(), r.src, "m1", "x-1")
	require.EqualError(t, err, "the setup command failed: exit status 3: no compiler")
	r.settle()
	require.Empty(t, r.user(`git for-each-ref refs/bdx; find '../bdx data/checkouts' -mindepth 2`))
}

func TestRetryAndFollowUpContinueTheBranch(t *testing.T) {
	r := newRig(t, oneCommit)
	first := r.mustTake("m1")
	r.agent(first, `echo 1 >b`)
	r.mustCollect("m1")
	r.Release("m1")
	r.settle()
	require.NoDirExists(t, first.Root)
	require.Empty(t, r.user(`git for-each-ref refs/bdx`))
	require.Equal(t, 1, r.mustCollect("m1").Diff.Files)

	r.restart()
	require.Equal(t, first, r.mustTake("m1"))
	r.agent(first, `echo 2 >>b`)
	r.mustCollect("m1")
	r.user(`echo two >a; git commit -qam two`)
	r.agent(r.mustTake("m2"), `echo 3 >>b`)
	work := r.mustCollect("m2")
	require.Equal(t, []int{1, 3}, []int{work.Diff.Files, work.Diff.Added})
	require.Equal(t, "bdx/x-1", r.branches())

	r.user(`git merge -q bdx/x-1 -m merge`)
	require.Equal(t, "two", r.agent(r.mustTake("m3"), `cat a`), "a merged branch starts afresh")
	require.Nil(t, r.mustCollect("m3").Diff)
}

func TestLateReleaseSparesAFollowUp(t *testing.T) {
	r := newRig(t, oneCommit)
	r.mustTake("m1")
	r.mustCollect("m1")
	clone := r.mustTake("m1")
	r.Release("m1")
	r.settle()
	require.DirExists(t, clone.Root)
}

func TestParallelMissionsKeepApart(t *testing.T) {
	r := newRig(t, oneCommit)
	r.Warm(r.src)
	var missions errgroup.Group
	for _, id := range []string{"1", "2", "3", "4"} {
		missions.Go(func() error {
			clone, err := r.Take(t.Context(), r.src, id, id)
			if err != nil {
				return err
			}
			written := os.WriteFile(filepath.Join(clone.Dir, "a"), []byte(id), 0o600)
			_, err = r.Collect(t.Context(), id)
			r.Release(id)
			return errors.Join(written, err)
		})
	}
	require.NoError(t, missions.Wait())
	require.Equal(t, "1234", r.user(`git show bdx/1:a bdx/2:a bdx/3:a bdx/4:a`))
}

func TestATakeGivesUpWaitingForAnothersFetch(t *testing.T) {
	r, fetching := newRig(t, ""), make(chan struct{}, 1)
	remote := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		fetching <- struct{}{}
		<-req.Context().Done()
	}))
	defer remote.Close()
	take := func(mission string) (giveUp func()) {
		ctx, cancel := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := r.Take(ctx, Source{Project: "shop", Remote: &models.Repository{URL: remote.URL}}, mission, "x-1")
			failed <- err
		}()
		return func() {
			cancel()
			require.Error(t, <-failed)
		}
	}
	defer take("m1")()
	<-fetching
	take("m2")()
}

func TestBaseSurvivesGarbageCollection(t *testing.T) {
	r := newRig(t, oneCommit)
	clone := r.mustTake("m1")
	r.user(`echo two >a; git commit -qam other --amend; git reflog expire --expire=now --all; git gc -q --prune=now`)
	require.Equal(t, "one", r.agent(clone, `git show HEAD:a`))
}

func TestAnyTopicNamesABranchOfItsOwn(t *testing.T) {
	random, parts := rand.New(rand.NewPCG(1, 2)), []string{"a", "-", ".", ".lock", "/", "@{", " ", "é", "~", "_", strings.Repeat("x", 90)}
	topics := map[string]string{}
	for range 150 {
		var topic string
		for range random.IntN(5) {
			topic += parts[random.IntN(len(parts))]
		}
		name := refSafe(topic)
		require.NoError(t, exec.Command("git", "check-ref-format", "refs/heads/bdx/"+name).Run(), "%q gave %q", topic, name)
		if other, ok := topics[name]; ok {
			require.Equal(t, other, topic)
		}
		topics[name] = topic
	}
	require.Equal(t, "My_app-4f2.1", refSafe("My_app-4f2.1"))
}

func BenchmarkWarmTake(b *testing.B) {
	r := newRig(b, oneCommit)
	r.Warm(r.src)
	for i := 0; b.Loop(); i++ {
		b.StopTimer()
		r.awaitSpare()
		b.StartTimer()
		r.mustTake(fmt.Sprint("m", i))
	}
}
