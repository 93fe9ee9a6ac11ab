package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bdx/e2e/harness"
	"bdx/models"
)

// judge compares how a run ended with what its agent really did.
func (u *user) judge(a *attempt) error {
	l, m, outcome := u.lane, a.m, string(a.m.Status)
	// The two failures that a crash may cause, each only if there was such a crash.
	lost := l.host != nil && strings.Contains(m.ErrorMessage, "lost") && a.met(l.host.lastKeeperKill.Load())
	unknown := l.host == nil && strings.Contains(m.ErrorMessage, "launch outcome unknown") && a.met(l.server.lastKill.Load())
	denied := a.decided && !a.approves
	if unknown {
		l.agents.abandon(a.plan)
	}
	t := l.agents.trace(a.plan)
	var err error
	switch {
	case m.Status == models.Failed && lost:
		outcome = "lost with its keeper"
	case m.Status == models.Failed && unknown:
		outcome = "launch outcome unknown"
	case m.Status == models.Failed:
		err = acceptedMeansKept.require(a.ending == fails && strings.Contains(m.ErrorMessage, a.lastWords()), "it failed, and not because its agent did")
	case m.Status == models.Cancelled:
		err = trueStatus.require(a.cancelled || denied, "nobody cancelled it")
	default:
		err = trueStatus.require(t.reachedItsLast && a.ending <= asks && strings.Contains(m.ResultSummary, a.lastWords()) &&
			(m.Attention == models.AttentionQuestion) == (a.ending == asks), "the agent did not end like that")
	}
	u.tally.add("runs", "runs, "+l.name+": "+outcome)
	return errors.Join(err, a.checkAgents(),
		noPromotion.require(!denied || t.starts == 0, "the agent started after a denial"),
		noPromotion.require(l.host != l.server || !a.byMember || a.decided || t.starts == 0, "a member's agent started with no approval"))
}

// met reports whether a kill at a Unix time can have reached the run. One just
// before can, as a process takes a moment to die.
func (a *attempt) met(kill int64) bool { return time.Unix(0, kill).After(a.began.Add(-time.Second)) }

// checkAgents checks what must hold of a run's agents from its end onwards.
func (a *attempt) checkAgents() error {
	t := a.lane.agents.trace(a.plan)
	return errors.Join(
		oneLaunch.require(t.starts <= 1, "it started %d agents", t.starts),
		trueStatus.require(!t.alive, "the mission is over, and its agent works on"),
		secretsStayPut.require(!t.heardSecret && !strings.Contains(fmt.Sprint(a.m), canary), "the prompt or the record holds a secret"),
		noPromotion.require(!t.escaped, "the agent could open the database or the user's checkout"))
}

// audit checks, after a last crash of everything, that all which bdx said still
// stands, and that what it owed has arrived.
func (c *campaign) audit(ctx context.Context, users []*user) error {
	for _, n := range c.nodes {
		if err := n.Restart(); err != nil {
			return err
		}
	}
	var problems []error
	for _, u := range users {
		problems = append(problems, u.auditRuns(ctx), u.auditWork())
	}
	problems = append(problems, c.auditAlerts(ctx, users))
	for _, n := range c.nodes {
		problems = append(problems, n.Stop(), n.auditSecrets())
	}
	return errors.Join(problems...)
}

func (u *user) auditRuns(ctx context.Context) error {
	for i, a := range u.runs {
		err := a.checkAgents()
		if last := i+1 == len(u.runs) || u.runs[i+1].number == 1; last && err == nil {
			err = a.auditMission(ctx)
		}
		if err != nil {
			return a.describe(err)
		}
	}
	return nil
}

// auditMission reads back the mission whose last run is a.
func (a *attempt) auditMission(ctx context.Context) error {
	m, err := a.read(ctx)
	turns, turnsErr := a.lane.admin.Turns(ctx, a.m)
	if err := errors.Join(err, turnsErr); err != nil {
		return err
	}
	said := map[models.Speaker]int{}
	for _, turn := range turns {
		said[turn.Role]++
	}
	return errors.Join(
		trueStatus.require(m.Status == a.m.Status, "it has since become %s", m.Status),
		acceptedMeansKept.require(said[models.FromOperator] == a.number && said[models.FromAgent] == a.number, "its turns are %v", said),
		secretsStayPut.require(!strings.Contains(fmt.Sprint(turns), canary), "a turn holds a secret"))
}

// auditWork looks for every line that an agent wrote on the issue's branches.
func (u *user) auditWork() error {
	l := u.lane
	branches, err := harness.Git(l.repository, "for-each-ref", "--format=%(refname):work.txt", "refs/heads/bdx/"+harness.Issue(u.issue)+"*")
	if err != nil {
		return err
	}
	var work string
	for file := range strings.FieldsSeq(branches) {
		text, _ := harness.Git(l.repository, "show", file) // a branch without it holds none of the lines
		work += text
	}
	for _, a := range u.runs {
		if l.agents.trace(a.plan).wrote {
			u.tally.add("changes looked for")
			if err := workIsSafe.require(strings.Contains(work, a.tag), "no branch has the agent's change"); err != nil {
				return a.describe(err)
			}
		}
	}
	own, err := os.ReadFile(l.ownFile())
	return errors.Join(err, workIsSafe.require(string(own) == ownWork, "the user's own change became %q", own))
}

// breakerWaits is how many times Patience covers two pauses of a channel's breaker.
const breakerWaits = 8

func (c *campaign) auditAlerts(ctx context.Context, users []*user) (err error) {
	for _, l := range c.lanes {
		for range breakerWaits {
			if err = l.server.AwaitAlerts(ctx); err == nil || ctx.Err() != nil {
				break
			}
		}
		if err != nil {
			return errors.Join(youWillBeFound, err)
		}
	}
	heard := c.receiver.heard()
	for _, u := range users {
		for _, a := range u.runs {
			for _, owed := range a.owed() {
				c.tally.add("alerts looked for")
				heard[owed]--
				if err := youWillBeFound.require(heard[owed] >= 0, "an alert never arrived: %v", owed); err != nil {
					return a.describe(err)
				}
			}
		}
	}
	return secretsStayPut.require(!c.receiver.leaked.Load(), "an alert holds a secret")
}

// owed lists the alerts that the run must have raised.
func (a *attempt) owed() (all []news) {
	if a.decided {
		all = append(all, news{a.m.ID, models.NeedsYou, models.AttentionApproval})
	}
	switch {
	case a.m.Status == models.Failed:
		all = append(all, news{a.m.ID, models.TaskFailed, ""})
	case a.m.Attention == models.AttentionQuestion:
		all = append(all, news{a.m.ID, models.NeedsYou, models.AttentionQuestion})
	case a.m.Status == models.Succeeded:
		all = append(all, news{a.m.ID, models.RunComplete, ""})
	}
	return all
}

// auditSecrets searches all that a stopped node has written: its log, database,
// Temporal's files and the agents' output.
func (n *node) auditSecrets() error {
	return filepath.WalkDir(filepath.Dir(n.DataDir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		return errors.Join(err, secretsStayPut.require(!bytes.Contains(content, []byte(canary)), "%s holds a secret", path))
	})
}
