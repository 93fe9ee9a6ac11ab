package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"bdx/e2e/harness"
	"bdx/models"
)

const (
	// maxLocalSamples is low because every launch must wait for a new spare.
	maxLocalSamples = 25
	// refill is ample time for a spare clone and a spare keeper to be ready.
	refill = 2 * time.Second
)

// localLaunch times a mission from just before it is submitted until its
// agent's process runs.
func localLaunch(ctx context.Context, size sizes) (rows []row, err error) {
	for _, files := range []int{1, 2000} {
		r, err := besideFloor(ctx, size, fmt.Sprintf("submit to agent process, %d-file repository", files), files, []string{"stamp"}, func(m mission) (time.Duration, error) {
			began, err := m.said(ctx)
			return time.Unix(0, began).Sub(m.submitted), err
		})
		if err != nil {
			return rows, err
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// localExit times an agent's last words until a client hears of the result.
func localExit(ctx context.Context, size sizes) (rows []row, err error) {
	for _, c := range []struct{ name, work string }{
		{"no change", "true"},
		{"one commit", "echo change >> file-1.txt && git commit -qam Change"},
	} {
		r, err := besideFloor(ctx, size, "exit to final status, "+c.name, 1, []string{"sh sleep 1 && " + c.work, "now"}, func(m mission) (time.Duration, error) {
			result, err := m.next(ctx, models.EventResult)
			heard := time.Now()
			exited, notTime := strconv.ParseInt(result.Text, 10, 64)
			return heard.Sub(time.Unix(0, exited)), errors.Join(err, notTime)
		})
		if err != nil {
			return rows, err
		}
		rows = append(rows, row{figure: r.figure})
	}
	return rows, nil
}

// localCancel times a cancel until an agent and its child, which both obey
// SIGTERM, are gone.
func localCancel(ctx context.Context, size sizes) ([]row, error) {
	steps := []string{"sh sleep 600 >/dev/null 2>&1 & echo $PPID $!", "hang"}
	r, err := besideFloor(ctx, size, "cancel to empty process tree", 1, steps, func(m mission) (time.Duration, error) {
		said, err := m.next(ctx, models.EventAssistant)
		var agent, child int
		if _, notPIDs := fmt.Sscan(said.Text, &agent, &child); err != nil || notPIDs != nil {
			return 0, errors.Join(err, notPIDs)
		}
		time.Sleep(refill)
		began := time.Now()
		_, err = m.server.Client.Cancel(ctx, m.Record)
		for ; err == nil && (syscall.Kill(agent, 0) == nil || syscall.Kill(child, 0) == nil); err = ctx.Err() {
			time.Sleep(200 * time.Microsecond)
		}
		return time.Since(began), err
	})
	if err != nil {
		return nil, err
	}
	return []row{{figure: r.figure}}, nil
}

// mission is one that has just been submitted.
type mission struct {
	models.Record
	server    *harness.Server
	submitted time.Time
}

// next waits for the mission's first event of a type.
func (m mission) next(ctx context.Context, kind models.EventType) (models.Event, error) {
	for event, err := range m.server.Client.Events(ctx, m.Record, 0) {
		if err != nil || event.Type == kind {
			return event, err
		}
	}
	ended, err := m.server.Client.Get(ctx, m.Record)
	return models.Event{}, errors.Join(fmt.Errorf("a mission ended with no %s event: %s", kind, ended.ErrorMessage), err)
}

// said waits for the number that the agent says.
func (m mission) said(ctx context.Context) (int64, error) {
	event, err := m.next(ctx, models.EventAssistant)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(event.Text, 10, 64)
}

// besideFloor times one mission after another whose fake agent takes the steps,
// in the sandbox, and the cold floor between them on the same repository.
func besideFloor(ctx context.Context, size sizes, name string, files int, steps []string, take func(mission) (time.Duration, error), env ...string) (row, error) {
	samples := min(size.samples, maxLocalSamples)
	root, err := os.MkdirTemp("", "bdx-bench-")
	if err != nil {
		return row{}, err
	}
	defer os.RemoveAll(root)
	agent, agentErr := harness.FakeAgent()
	dir, dirErr := harness.WriteGitProject(root, files, slices.Repeat([]string{harness.Script(steps...)}, samples)...)
	server, err := harness.New(root)
	if err := errors.Join(agentErr, dirErr, err); err != nil {
		return row{}, err
	}
	defer server.Close()
	server.Args, server.Env = []string{dir}, slices.Concat(server.Env, env, []string{"BDX_DISPATCH_PROVIDER=claude", "BDX_CLAUDE_BIN=" + agent})
	if err := server.Start(); err != nil {
		return row{}, err
	}

	var ours, floors []float64
	for n := 1; n <= samples; n++ {
		time.Sleep(refill)
		floor, err := coldLaunch(dir, filepath.Join(root, fmt.Sprint("worktree-", n)), agent)
		if err != nil {
			return row{}, err
		}
		time.Sleep(rest)
		m := mission{server: server, submitted: time.Now()}
		if m.Record, err = server.Client.Dispatch(ctx, harness.Project, models.Request{Operation: models.OpTackle, IssueID: harness.Issue(n)}); err != nil {
			return row{}, err
		}
		took, err := take(m)
		if err == nil {
			m.Record, err = server.Client.Wait(ctx, m.Record)
		}
		if commits := strings.Contains(fmt.Sprint(steps), "git commit"); err == nil && (m.Status == models.Failed || commits != (m.Branch != "")) {
			err = fmt.Errorf("a mission ended %s, on branch %q: %s", m.Status, m.Branch, m.ErrorMessage)
		}
		if err != nil {
			return row{}, err
		}
		ours, floors = append(ours, took.Seconds()*1000), append(floors, floor.Seconds()*1000)
	}
	return row{figure{name + ", p50, ms", percentile(ours, 50)}, figure{"cold floor", percentile(floors, 50)}}, nil
}

var stamp = regexp.MustCompile(`"text":"(\d+)"`)

// coldLaunch is the least that a launch without a spare can do: git worktree
// add, and a spawn. It records nothing and confines nothing.
func coldLaunch(repository, worktree, agent string) (time.Duration, error) {
	prompt, _ := json.Marshal(harness.Script("stamp")) // a string always encodes
	began := time.Now()
	if _, err := harness.Git(repository, "worktree", "add", "-q", "-b", filepath.Base(worktree), worktree); err != nil {
		return 0, err
	}
	cmd := exec.Command(agent)
	cmd.Dir, cmd.Env, cmd.Stdin = worktree, []string{"HOME=" + worktree}, strings.NewReader(`{"message":{"content":`+string(prompt)+`}}`)
	out, err := cmd.Output()
	match := stamp.FindSubmatch(out)
	if match == nil {
		return 0, errors.Join(errors.New("the fake agent did not say when it began"), err)
	}
	ran, err := strconv.ParseInt(string(match[1]), 10, 64)
	return time.Unix(0, ran).Sub(began), err
}
