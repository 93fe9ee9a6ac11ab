package forge

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"bdx/models"
)

// gitHubRun is a check run, or a run of an Actions workflow.
type gitHubRun struct {
	Name, Conclusion string
	URL              string `json:"html_url"`
	Output           struct{ Title, Summary string }
}

// failedChecks reads both of GitHub's kinds: check runs, and commit statuses.
func (g gitHub) failedChecks(ctx context.Context, repo string, p Pull) (failed []models.Feedback, _ error) {
	commit := "/repos/" + repo + "/commits/" + url.PathEscape(p.Head)
	runs, err := g.runs(ctx, commit+"/check-runs")
	if hasStatus(err, http.StatusForbidden) { // no fine-grained token may read checks, but it may read Actions
		runs, err = g.runs(ctx, "/repos/"+repo+"/actions/runs?head_sha="+url.QueryEscape(p.Head))
	}
	if err != nil {
		return nil, err
	}
	for _, r := range runs {
		if r.Conclusion == "failure" || r.Conclusion == "timed_out" {
			failed = append(failed, models.Feedback{From: r.Name, Text: r.Output.Title + "\n" + r.Output.Summary, URL: r.URL})
		}
	}
	type status struct {
		Context, State, Description string
		URL                         string `json:"target_url"`
	}
	statuses, err := pages(func(page int) ([]status, bool, error) {
		reply, err := get[struct{ Statuses []status }](ctx, g.api, paged(commit+"/status", page))
		return reply.Statuses, len(reply.Statuses) == pageSize, err
	})
	for _, s := range statuses {
		if s.State == "failure" || s.State == "error" {
			failed = append(failed, models.Feedback{From: s.Context, Text: s.Description, URL: s.URL})
		}
	}
	return failed, err
}

func (g gitHub) runs(ctx context.Context, path string) ([]gitHubRun, error) {
	return pages(func(page int) ([]gitHubRun, bool, error) {
		reply, err := get[struct {
			Checks    []gitHubRun `json:"check_runs"`
			Workflows []gitHubRun `json:"workflow_runs"`
		}](ctx, g.api, paged(path, page))
		runs := slices.Concat(reply.Checks, reply.Workflows)
		return runs, len(runs) == pageSize, err
	})
}
