package forge

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"bdx/models"
)

type gitHub struct{ api *client }

type gitHubPull struct {
	Number     int
	State      string
	MergedAt   string `json:"merged_at"`
	Head, Base struct {
		Ref, SHA string
		Repo     struct{ ID int64 } // null once a fork is deleted
	}
}

func (p gitHubPull) pull() Pull {
	state := models.PRState(p.State)
	if p.MergedAt != "" {
		state = models.PRMerged
	}
	return Pull{
		Number: p.Number, State: state, RepoID: strconv.FormatInt(p.Base.Repo.ID, 10),
		Branch: p.Head.Ref, Head: p.Head.SHA, Fork: p.Head.Repo != p.Base.Repo,
	}
}

func (gitHub) pagePath(repo string, number int) string {
	return fmt.Sprintf("/%s/pull/%d", repo, number)
}
func (gitHub) gitPath(repo string) string { return "/" + repo + ".git" }

func (g gitHub) pulls(ctx context.Context, repo, branch string) ([]Pull, error) {
	owner, _, _ := strings.Cut(repo, "/")
	found, err := get[[]gitHubPull](ctx, g.api, "/repos/"+repo+"/pulls?state=all&head="+url.QueryEscape(owner+":"+branch))
	return each(found, gitHubPull.pull), err
}

func (g gitHub) create(ctx context.Context, repo string, d Draft) (Pull, error) {
	p, err := post[gitHubPull](ctx, g.api, "/repos/"+repo+"/pulls",
		map[string]string{"title": d.Title, "body": d.Body, "head": d.Branch, "base": d.Base})
	return p.pull(), err
}

func (g gitHub) pull(ctx context.Context, repo string, number int) (Pull, error) {
	p, err := get[gitHubPull](ctx, g.api, fmt.Sprintf("/repos/%s/pulls/%d", repo, number))
	return p.pull(), err
}

// failedChecks reads both of GitHub's kinds: check runs, and commit statuses.
func (g gitHub) failedChecks(ctx context.Context, repo, commit string) (failed []models.Feedback, _ error) {
	type run struct {
		Name, Conclusion string
		URL              string `json:"html_url"`
		Output           struct{ Title, Summary string }
	}
	type status struct {
		Context, State, Description string
		URL                         string `json:"target_url"`
	}
	path := "/repos/" + repo + "/commits/" + url.PathEscape(commit)
	runs, err := pages(func(page int) ([]run, bool, error) {
		reply, err := get[struct {
			Runs []run `json:"check_runs"`
		}](ctx, g.api, path+"/check-runs"+pageQuery(page))
		return reply.Runs, len(reply.Runs) == pageSize, err
	})
	if err != nil {
		return nil, err
	}
	for _, r := range runs {
		if r.Conclusion == "failure" || r.Conclusion == "timed_out" {
			failed = append(failed, models.Feedback{From: r.Name, Text: r.Output.Title + "\n" + r.Output.Summary, URL: r.URL})
		}
	}
	statuses, err := pages(func(page int) ([]status, bool, error) {
		reply, err := get[struct{ Statuses []status }](ctx, g.api, path+"/status"+pageQuery(page))
		return reply.Statuses, len(reply.Statuses) == pageSize, err
	})
	for _, s := range statuses {
		if s.State == "failure" || s.State == "error" {
			failed = append(failed, models.Feedback{From: s.Context, Text: s.Description, URL: s.URL})
		}
	}
	return failed, err
}

func (g gitHub) comments(ctx context.Context, repo string, number int) (all []comment, _ error) {
	type remark struct {
		ID                int64
		Body, Path, State string // only a review has a state
		Line              int
		User              struct{ Login string }
	}
	for _, source := range []struct{ kind, parent, list string }{
		{"review", "pulls", "reviews"}, {"line", "pulls", "comments"}, {"comment", "issues", "comments"},
	} {
		remarks, err := list[remark](ctx, g.api, fmt.Sprintf("/repos/%s/%s/%d/%s", repo, source.parent, number, source.list))
		if err != nil {
			return nil, err
		}
		for _, r := range remarks {
			if r.State == "" || r.State == "CHANGES_REQUESTED" || r.State == "COMMENTED" {
				id := fmt.Sprint(source.kind, ":", r.ID)
				all = append(all, comment{models.Feedback{ID: id, From: r.User.Login, Path: r.Path, Line: r.Line, Text: r.Body}, r.User.Login})
			}
		}
	}
	return all, nil
}

func (g gitHub) canWrite(ctx context.Context, repo, login string) (bool, error) {
	reply, err := get[struct{ Permission string }](ctx, g.api, "/repos/"+repo+"/collaborators/"+url.PathEscape(login)+"/permission")
	return reply.Permission == "write" || reply.Permission == "admin", err
}
