package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"bdx/e2e/bdtest"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

// autopilotPlan times a dry run over HTTP, beside one of a tenth as many issues.
func autopilotPlan(ctx context.Context, size sizes) ([]row, error) {
	small, smallErr := timePlan(ctx, max(size.issues/10, 1))
	large, err := timePlan(ctx, size.issues)
	if err := errors.Join(smallErr, err); err != nil {
		return nil, err
	}
	return []row{{figure{fmt.Sprintf("plan %d issues, p50, ms", size.issues), large}, figure{"a tenth as many", small}}}, nil
}

func timePlan(ctx context.Context, issues int) (float64, error) {
	root, err := os.MkdirTemp("", "bdx-bench-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(root)
	dir, dirErr := harness.WriteProject(root, 0)
	server, err := harness.New(root)
	if err := errors.Join(dirErr, err); err != nil {
		return 0, err
	}
	defer server.Close()
	random := rand.New(rand.NewPCG(1, 2))
	ledger := linkedIssues("shop", issues, "", func(n int) (blockers []int) {
		for range min(n-1, 3) {
			blockers = append(blockers, 1+random.IntN(n-1))
		}
		return blockers
	})
	server.Args = []string{dir}
	if err := errors.Join(os.WriteFile(filepath.Join(dir, ".beads", "issues.jsonl"), ledger, 0o600), server.Start()); err != nil {
		return 0, err
	}
	ms := make([]float64, 11)
	for i := range ms {
		began := time.Now()
		plan, err := server.Client.PlanAutopilot(ctx, harness.Project, models.Selection{})
		if ms[i] = time.Since(began).Seconds() * 1000; len(plan.Steps) != issues {
			return 0, errors.Join(fmt.Errorf("the plan has %d of %d issues", len(plan.Steps), issues), err)
		}
	}
	return percentile(ms, 50), nil
}

// linkedIssues returns a ledger of issues numbered from 1.
func linkedIssues(prefix string, issues int, description string, blockers func(n int) []int) (ledger []byte) {
	for n := 1; n <= issues; n++ {
		var links []string
		for _, blocker := range blockers(n) {
			links = append(links, fmt.Sprintf(`{"issue_id":"%s-%d","depends_on_id":"%[1]s-%[3]d","type":"blocks"}`, prefix, n, blocker))
		}
		ledger = fmt.Appendf(ledger, `{"id":"%s-%d","title":"Task %[2]d","description":%q,"status":"open","priority":2,"issue_type":"task","dependencies":[%s]}`+"\n",
			prefix, n, description, strings.Join(links, ","))
	}
	return ledger
}

// autopilotHandoff times, along a chain of issues on real bd, a blocker's
// landing until the next agent's process runs.
func autopilotHandoff(ctx context.Context, size sizes) (rows []row, err error) {
	err = errors.New("no bd workspace could be made; are bd and flock on PATH?")
	testing.Init()
	testing.Benchmark(func(b *testing.B) { // which lends bdtest its scratch folders and clean-up
		rows, err = timeHandoffs(ctx, b, min(size.samples, maxLocalSamples))
		b.SkipNow() // once is enough
	})
	return rows, err
}

func timeHandoffs(ctx context.Context, t testing.TB, samples int) ([]row, error) {
	w, root := bdtest.New(t), t.TempDir()
	// Each agent says when it began, and when the integration branch last moved.
	tip := filepath.Join(w.Dir, ".git", "refs", "heads", "bdx", "integration")
	script := harness.Script("stamp", "sh date -r '"+tip+"' +%s%N", "sh sleep 1; date +%N >> work")
	chain := linkedIssues("demo", samples+1, script, func(n int) []int { return []int{n - 1}[:min(n-1, 1)] })
	ledger, timedBd, bdLog := filepath.Join(root, "chain.jsonl"), filepath.Join(root, "bd"), filepath.Join(root, "bd.log")
	wrapper := fmt.Sprintf("#!/bin/sh\nbegan=$(date +%%s%%N)\n'%s' \"$@\"\nstatus=$?\necho $began $(date +%%s%%N) >> '%s'\nexit $status\n", w.Bin, bdLog)
	agent, agentErr := harness.FakeAgent()
	server, err := harness.New(root)
	if err := errors.Join(agentErr, err, os.WriteFile(ledger, chain, 0o600), os.WriteFile(timedBd, []byte(wrapper), 0o700)); err != nil {
		return nil, err
	}
	defer server.Close()
	w.Run(t, "import", ledger)
	server.Args, server.Env = []string{w.Dir}, append(server.Env, "BDX_DISPATCH_PROVIDER=claude", "BDX_CLAUDE_BIN="+agent, "BDX_BD_BIN="+timedBd)
	if err := server.Start(); err != nil {
		return nil, err
	}
	a, err := server.Client.StartAutopilot(ctx, "demo", api.AutopilotRequest{Verify: "true"})
	for err == nil && a.Autopilot.State == models.AutopilotRunning {
		time.Sleep(refill)
		a, err = server.Client.Autopilot(ctx, "demo")
	}
	calls, logErr := os.ReadFile(bdLog)
	if err := errors.Join(err, logErr); err != nil || a.Counts[models.NodeDone] != samples+1 {
		return nil, errors.Join(fmt.Errorf("the chain did not land: %s %s", a.Autopilot.Reason, a.Summary()), err)
	}

	var own, whole []float64
	for _, n := range a.Issues[1:] {
		var times []int64
		for event, err := range server.Client.History(ctx, models.Record{ID: n.MissionID, ProjectID: "demo"}) {
			if err != nil {
				return nil, err
			}
			if at, err := strconv.ParseInt(event.Text, 10, 64); err == nil && event.Type == models.EventAssistant {
				times = append(times, at)
			}
		}
		if len(times) != 2 {
			return nil, fmt.Errorf("the agent of %s did not say both times", n.IssueID)
		}
		began, landed := times[0], times[1]
		own, whole = append(own, float64(began-landed-timeInside(string(calls), landed, began))/1e6), append(whole, float64(began-landed)/1e6)
	}
	return []row{{figure{"landing to next agent, outside bd, p50, ms", percentile(own, 50)}, figure{"whole time", percentile(whole, 50)}}}, nil
}

// timeInside returns how much of a span the logged calls cover, counting an
// overlap once.
func timeInside(log string, from, to int64) (covered int64) {
	for line := range strings.Lines(log) {
		var began, ended int64
		if _, err := fmt.Sscan(line, &began, &ended); err == nil && ended > from && began < to {
			covered += min(ended, to) - max(began, from)
			from = min(ended, to)
		}
	}
	return covered
}
