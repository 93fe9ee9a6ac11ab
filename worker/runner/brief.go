package runner

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"bdx/models"
	"bdx/models/store"
)

// brief is what a launch's prompt says of its job: the contract has no fields
// for it. Users' text comes later in a prompt, so the first of each line counts.
type brief struct {
	projectID, database, requestID string
	request                        models.Request
}

var skillPath = regexp.MustCompile(`\.agents/skills/(file|tackle|comment|discuss)/SKILL\.md`)

func readBrief(prompt string) (brief, error) {
	b := brief{projectID: field(prompt, "Control-plane project id:"), database: field(prompt, "Beads Dolt database:")}
	if id := field(prompt, "Dispatch request id:"); models.IsMissionID(id) {
		b.requestID = id
	}
	operation, issueID := models.OpTackle, field(prompt, "Issue id:")
	if skill := skillPath.FindStringSubmatch(prompt); skill != nil {
		operation = models.Operation(skill[1])
	}
	if operation == models.OpFile || issueID == "" { // File has no such line, but its notes may
		b.request.Operation = models.OpFile
		return b, nil
	}
	b.request = models.Request{Operation: operation, IssueID: issueID}
	return b, models.CheckIssueID(issueID)
}

func field(prompt, label string) string {
	for line := range strings.Lines(prompt) {
		if value, ok := strings.CutPrefix(line, label); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// project picks among the folders that the operator linked. Nothing in a
// request can point the runner at another folder or repository.
func (b brief) project(r store.Reader) (models.Project, error) {
	projects, err := r.Projects()
	if err != nil {
		return models.Project{}, err
	}
	projects = slices.DeleteFunc(projects, func(p models.Project) bool { return p.Dir == "" })
	named := cmp.Or(b.projectID, b.database)
	for _, matches := range []func(models.Project) bool{
		func(p models.Project) bool { return strings.EqualFold(p.ID, b.projectID) },
		func(p models.Project) bool { return b.database != "" && p.DoltDatabase == b.database },
		func(models.Project) bool { return named == "" && len(projects) == 1 },
	} {
		if i := slices.IndexFunc(projects, matches); i >= 0 {
			return projects[i], nil
		}
	}
	if named == "" {
		return models.Project{}, models.Errorf(models.BadRequest, `the prompt needs a line that starts "Control-plane project id:"`)
	}
	return models.Project{}, models.Errorf(models.BadRequest, "the runner has no folder for project %.70q; start it with %.70[1]s=DIR", named)
}
