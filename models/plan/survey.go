package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bdx/models"
)

// Survey is how an autopilot stands.
type Survey struct {
	Plan
	Tasks []models.Task
	// Missions has the latest mission of each task, by id.
	Missions map[string]models.Mission
}

// Nodes returns every issue of the autopilot: those taken, in that order, and
// then the rest.
func (s Survey) Nodes() []models.Node {
	nodes := []models.Node{}
	for _, t := range s.Tasks {
		nodes = append(nodes, taken(t, s.Missions[t.MissionID]))
	}
	cycles := map[string]string{}
	for _, cycle := range s.Cycles {
		cycles[cycle[0]] = "dependency cycle: " + Describe(cycle)
	}
	add := func(state models.NodeState, entries []Entry) {
		for _, e := range entries {
			nodes = append(nodes, models.Node{
				IssueID: e.IssueID, Title: e.Title, State: state, Blockers: e.Blockers,
				Detail: cmp.Or(cycles[e.IssueID], e.Reason), NeedsYou: cycles[e.IssueID] != "",
			})
		}
	}
	add(models.NodeWaiting, s.Steps)
	add(models.NodeStuck, s.Blocked)
	add(models.NodeSkipped, s.Skipped)
	return nodes
}

func taken(t models.Task, m models.Mission) models.Node {
	n := models.Node{IssueID: t.IssueID, Title: t.Title, State: models.NodeRunning, Detail: string(t.Stage), Blockers: t.Blockers, MissionID: t.MissionID, Usage: m.Usage}
	switch {
	case t.Stage == models.StageDone:
		n.State, n.Detail = models.NodeDone, ""
	case t.Stage == models.StageSetAside:
		n.State, n.Detail, n.NeedsYou = models.NodeStuck, t.Reason, true
	case m.Attention == models.AttentionQuestion:
		n.State, n.Detail, n.NeedsYou = models.NodeStuck, "its agent has a question", true
	case t.Stage == models.StageReviewing:
		n.State, n.Detail, n.NeedsYou = models.NodeWaiting, cmp.Or(m.PRNote, strings.TrimSpace("its pull request waits to be merged "+m.GitPRURL)), true
	case m.Attention == models.AttentionBudget || m.Attention == models.AttentionStalled || m.Attention == models.AttentionApproval:
		n.State, n.Detail, n.NeedsYou = models.NodeStuck, m.WaitReason, true
	case m.WaitReason != "":
		n.State, n.Detail = models.NodeWaiting, m.WaitReason
	}
	return n
}

// Count returns how many nodes are in each state.
func Count(nodes []models.Node) map[models.NodeState]int {
	counts := map[models.NodeState]int{}
	for _, n := range nodes {
		counts[n.State]++
	}
	return counts
}

// summaryLines bounds each list of a summary.
const summaryLines = 8

// Summarize says in a few lines what has become of an autopilot's issues. take
// is the command that takes its work, or "".
func Summarize(nodes []models.Node, spent models.Spend, take string) string {
	counts := Count(nodes)
	var tally []string
	for _, state := range models.NodeStates {
		if counts[state] > 0 || state == models.NodeDone {
			tally = append(tally, fmt.Sprint(counts[state], " ", state))
		}
	}
	text := fmt.Sprintf("%s. Spent: %s.", strings.Join(tally, ", "), spent)
	if take != "" {
		text += "\nTo take the work: " + take
	}
	var needs, held []string
	for _, n := range nodes {
		first, _, _ := strings.Cut(n.Detail, "\n")
		if line := fmt.Sprintf("%s: %.200s", n.IssueID, first); n.NeedsYou {
			needs = append(needs, line)
		} else if n.State == models.NodeStuck {
			held = append(held, line)
		}
	}
	return text + list("Needs you", needs) + list("Held up", held)
}

func list(heading string, lines []string) string {
	if more := len(lines) - summaryLines; more > 0 {
		lines = append(lines[:summaryLines], fmt.Sprintf("and %d more", more))
	}
	if len(lines) == 0 {
		return ""
	}
	return "\n\n" + heading + ":\n- " + strings.Join(lines, "\n- ")
}

// Take returns the command that takes an autopilot's work, or "" if there is
// none to take.
func Take(a *models.Autopilot, nodes []models.Node) string {
	landed := func(n models.Node) bool { return n.State == models.NodeDone && n.MissionID != "" } // an epic has no mission
	if a.Landing != models.LandOnBranch || !slices.ContainsFunc(nodes, landed) {
		return ""
	}
	return "git merge " + a.Base
}
