// Package prompt words what agents are told, and reads the one marker that
// they are asked to answer with.
package prompt

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"bdx/models"
)

// maxQuoted bounds each quoted field of an issue, in characters. The agent
// reads the rest from the ledger.
const maxQuoted = 16_000

var (
	//go:embed prompt.tmpl
	source string
	prompt = template.Must(template.New("prompt").Funcs(template.FuncMap{"join": strings.Join}).Parse(source))

	questionMarker = regexp.MustCompile(`(?m)^[ \t*_#]*QUESTION[*_]*:`)
)

type input struct {
	*models.Mission
	Project models.Project
	Issue   models.Issue
}

// Quote sets text apart as data. The tag carries part of the mission's id,
// which the text's author could not know, so the text cannot close it.
func (in input) Quote(name, text string) string {
	tag := name + "-" + in.ID[len(in.ID)-8:]
	return fmt.Sprintf("<%s>\n%.*s\n</%s>", tag, maxQuoted, text, tag)
}

// For returns the prompt of a mission's first run.
func For(m *models.Mission, project models.Project, issue models.Issue) (string, error) {
	if m.Operation == models.OpTask {
		return Task(m.Request.Notes), nil
	}
	var b strings.Builder
	err := prompt.Execute(&b, input{Mission: m, Project: project, Issue: issue})
	return b.String(), err
}

// Resume returns the prompt that takes up a parked run. It repeats the run's
// own, which the agent may never have got to read.
func Resume(original string) string {
	return "A limit stopped you, and has now lifted. Carry on from where you were, without redoing what is done. You were asked this:\n\n" + original
}

// Name returns a one-line title for a mission's agent.
func Name(m *models.Mission) string {
	verb := strings.ToUpper(string(m.Operation[:1])) + string(m.Operation[1:])
	return strings.Join(strings.Fields(verb+" "+m.IssueID+" "+m.Title), " ")
}

// Asked returns a request as the first turn of its conversation.
func Asked(m *models.Mission) string {
	r := m.Request
	switch {
	case r.Operation == models.OpFile, r.Operation == models.OpTask:
		return strings.TrimSpace(r.Title + "\n\n" + r.Notes)
	case r.Operation == models.OpComment:
		return r.Text
	case r.Implements():
		return "Tackle " + r.IssueID + "."
	case r.Operation == models.OpTackle:
		return "Move " + r.IssueID + " to " + r.DestinationStatus + "."
	}
	verb := map[models.Intent]string{models.IntentDiscuss: "Discuss", models.IntentElaborate: "Elaborate", models.IntentClose: "Close"}
	return cmp.Or(r.Message, verb[r.Intent]+" "+r.IssueID+".")
}

// AsksQuestion reports whether an agent's last message has the question marker.
func AsksQuestion(summary string) bool { return questionMarker.MatchString(summary) }

// Task returns the prompt of a mission that has no issue.
func Task(task string) string {
	return task + "\n\nNobody is watching. Finish with a short summary of what you did. If you cannot go on without a person, " +
		`end your last message with a line that starts with "QUESTION:", and stop.`
}
