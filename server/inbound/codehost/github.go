package codehost

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"bdx/models"
)

var gitHubEvents = []string{
	"pull_request", "pull_request_review", "pull_request_review_comment", "issue_comment", "check_run", "check_suite", "workflow_run",
}

type gitHubPull struct {
	Number     int
	Merged     bool
	Head, Base struct {
		Repo struct{ ID int64 } // null once a fork is deleted
	}
}

type gitHubChecks struct {
	Pulls []gitHubPull `json:"pull_requests"`
}

func parseGitHub(header http.Header, body []byte) (events []models.PullRequestEvent, _ error) {
	name := header.Get("X-GitHub-Event")
	if !slices.Contains(gitHubEvents, name) {
		return nil, nil
	}
	if strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "application/x-www-form-urlencoded") {
		form, _ := url.ParseQuery(string(body)) // a bad one has no payload
		body = []byte(form.Get("payload"))
	}
	var payload struct {
		Action     string
		Repository struct {
			ID       int64
			FullName string `json:"full_name"`
		}
		Pull        gitHubPull `json:"pull_request"`
		Issue       gitHubPull
		CheckRun    gitHubChecks `json:"check_run"`
		CheckSuite  gitHubChecks `json:"check_suite"`
		WorkflowRun gitHubChecks `json:"workflow_run"`
	}
	if err := decode(body, &payload); err != nil {
		return nil, err
	}
	e := models.PullRequestEvent{Repo: payload.Repository.FullName, RepoID: strconv.FormatInt(payload.Repository.ID, 10)}
	switch {
	case name != "pull_request":
	case payload.Action == "closed" && payload.Pull.Merged:
		e.State = models.PRMerged
	case payload.Action == "closed":
		e.State = models.PRClosed
	case payload.Action == "reopened":
		e.State = models.PROpen
	}
	pulls := []gitHubPull{payload.Pull, payload.Issue}
	if payload.Action == "completed" {
		pulls = slices.Concat(payload.CheckRun.Pulls, payload.CheckSuite.Pulls, payload.WorkflowRun.Pulls)
	}
	for _, p := range pulls {
		if e.Number = p.Number; p.Number != 0 && p.Head.Repo == p.Base.Repo {
			events = append(events, e)
		}
	}
	return events, nil
}
