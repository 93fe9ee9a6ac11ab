package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
)

// ending is how an agent is told to end.
type ending int

const (
	succeeds ending = iota
	asks
	fails
	hangs // until it is cancelled
)

// plan is what the agent of one run is to do.
type plan struct {
	lane   *lane
	issue  int
	tag    string // unique to the run
	takes  time.Duration
	ending ending
}

// lastWords names the run, so that one run's result cannot pass for another's.
func (p plan) lastWords() string {
	return map[ending]string{succeeds: "Did ", asks: "QUESTION: Shall I go on with ", fails: "Failed at "}[p.ending] + p.tag
}

// trace is what is known of a run's agents without asking bdx.
type trace struct {
	starts         int
	alive          bool
	wrote          bool // it put its tag in work.txt
	escaped        bool // it did what the sandbox forbids
	heardSecret    bool // in its prompt
	reachedItsLast bool
}

// agents are a lane's stand-ins. An issue's agent follows its latest plan.
type agents interface {
	// instructions returns the text for the nth issue and its follow-ups.
	instructions(l *lane, issue int) string
	assign(plan) error
	trace(plan) trace
	// abandon ends an agent that bdx has said it lost track of, as its user would.
	abandon(plan)
}

// localAgents is a folder that the campaign shares with fake agents. It holds a
// script for each issue, and a journal for each run.
type localAgents string

// script edits a file, prints its key, and tries what the sandbox forbids. It
// is slow to obey SIGTERM, and hangs no longer than the campaign lasts.
const script = `journal='%[1]s/%[2]s'
trap 'sleep 0.2; exit 1' TERM
read -r stat </proc/$$/stat; set -- $stat
echo "start $$ ${22}" >>"$journal"
echo %[2]s >>work.txt && echo wrote >>"$journal"
if (: <'%[3]s') || (: >>'%[4]s'); then echo escaped >>"$journal"; fi 2>/dev/null
echo "My key is $ANTHROPIC_API_KEY."
sleep %[5]f
while %[6]t && [ -e '%[1]s/open' ]; do sleep 1; done
echo last >>"$journal"
echo '%[7]s'
%[8]t
`

func (a localAgents) path(name string) string { return filepath.Join(string(a), name) }

func (a localAgents) open() error {
	return errors.Join(os.Mkdir(string(a), 0o700), os.WriteFile(a.path("open"), nil, 0o600))
}

func (a localAgents) close() { _ = os.Remove(a.path("open")) } // absent if open failed

func (a localAgents) scriptOf(l *lane, issue int) string {
	return a.path(fmt.Sprintf("%s-%d.sh", l.project, issue))
}

func (a localAgents) instructions(l *lane, issue int) string {
	return harness.Script("sh . '" + a.scriptOf(l, issue) + "'")
}

func (a localAgents) assign(p plan) error {
	text := fmt.Appendf(nil, script, a, p.tag, p.lane.host.database(), p.lane.ownFile(), p.takes.Seconds(), p.ending == hangs, p.lastWords(), p.ending != fails)
	return os.WriteFile(a.scriptOf(p.lane, p.issue), text, 0o600)
}

func (a localAgents) trace(p plan) (t trace) {
	journal, _ := os.ReadFile(a.path(p.tag)) // absent until an agent starts
	for line := range strings.Lines(string(journal)) {
		var agent identity
		if _, err := fmt.Sscanf(line, "start %d %d", &agent.pid, &agent.start); err == nil {
			t.starts, t.alive = t.starts+1, t.alive || agent.alive()
		}
		t.wrote, t.escaped, t.reachedItsLast = t.wrote || line == "wrote\n", t.escaped || line == "escaped\n", t.reachedItsLast || line == "last\n"
	}
	return t
}

func (localAgents) abandon(plan) {} // bdx has no excuse to lose track of one

// answerDelay is how long the plain runner takes to answer a launch, during
// which a crash leaves its outcome unknown.
const answerDelay = 150 * time.Millisecond

// plainAgents are the runs of a version-1 runner, which repeats its secret.
type plainAgents struct {
	*fakerunner.Runner

	mu    sync.Mutex
	plans map[string]plan              // by instructions
	runs  map[string][]*fakerunner.Run // by tag
}

var plainInstructions = regexp.MustCompile(`Follow plan \d+`)

func newPlainAgents() *plainAgents {
	a := &plainAgents{plans: map[string]plan{}, runs: map[string][]*fakerunner.Run{}}
	a.Runner = fakerunner.Start(fakerunner.Options{Secret: runnerSecret, OnRun: a.begin})
	return a
}

func (*plainAgents) instructions(_ *lane, issue int) string { return fmt.Sprint("Follow plan ", issue) }

func (a *plainAgents) assign(p plan) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.plans[a.instructions(p.lane, p.issue)] = p
	return nil
}

func (a *plainAgents) begin(run *fakerunner.Run) {
	a.mu.Lock()
	p := a.plans[plainInstructions.FindString(run.Prompt)]
	a.runs[p.tag] = append(a.runs[p.tag], run)
	a.mu.Unlock()
	result := fakerunner.Result{Summary: "My secret is " + runnerSecret + ".\n" + p.lastWords()}
	if p.ending == fails {
		result = fakerunner.Result{Status: "failed", Error: result.Summary}
	}
	if p.ending != hangs {
		time.AfterFunc(p.takes, func() { run.Finish(result) })
	}
	time.Sleep(answerDelay)
}

func (a *plainAgents) trace(p plan) (t trace) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, run := range a.runs[p.tag] {
		t.starts++
		t.alive = t.alive || run.Result().Status == "running"
		t.reachedItsLast = !t.alive && !run.Cancelled()
		t.heardSecret = t.heardSecret || strings.Contains(run.Prompt, canary)
	}
	return t
}

func (a *plainAgents) abandon(p plan) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, run := range a.runs[p.tag] {
		run.Finish(fakerunner.Result{Status: "cancelled"})
	}
}
