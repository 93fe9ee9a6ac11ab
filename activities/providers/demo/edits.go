package demo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bdx/activities/ledger"
	"bdx/models"
)

// agentName is the assignee and author of all that the scripts do.
const agentName = "scripted-agent"

func newIssueID(missionID string) string {
	return ProjectName + "-" + missionID[len(missionID)-5:]
}

func create(req models.Request) edit {
	firstLine, _, _ := strings.Cut(req.Notes, "\n")
	return func(i *ledger.Record) {
		i.Title = cmp.Or(req.Title, fmt.Sprintf("%.80s", strings.TrimSpace(firstLine)))
		i.Description, i.Labels = req.Notes, req.Labels
		i.IssueType, i.Priority = cmp.Or(req.IssueType, "task"), *cmp.Or(req.Priority, new(2))
		move(cmp.Or(req.Status, "open"))(i)
	}
}

func move(status string) edit {
	return func(i *ledger.Record) {
		i.Status, i.ClosedAt, i.CloseReason = status, "", ""
		switch status {
		case "open":
			i.Assignee = ""
		case "in_progress":
			i.Assignee = agentName
		case "closed":
			i.ClosedAt, i.CloseReason = stamp(models.Now()), "Closed by the scripted demo agent."
		}
	}
}

func release(i *ledger.Record) {
	if i.Status == "in_progress" && i.Assignee == agentName {
		move("open")(i)
	}
}

func addComment(id, text string) edit {
	return func(i *ledger.Record) {
		if !slices.ContainsFunc(i.Comments, func(c ledger.Comment) bool { return string(c.ID) == id }) {
			i.Comments = append(i.Comments, ledger.Comment{ID: ledger.CommentID(id), Author: agentName, Text: text, CreatedAt: stamp(models.Now())})
		}
	}
}

func elaborate(i *ledger.Record) {
	const scope = "\n\n## Scope\n\nOnly the behaviour named in the title; anything else gets an issue of its own."
	i.Description = strings.TrimSpace(strings.TrimSuffix(i.Description, scope)) + scope
	i.AcceptanceCriteria = cmp.Or(i.AcceptanceCriteria, "- A test fails without the change and passes with it.\n- The help page describes the new behaviour.")
}
