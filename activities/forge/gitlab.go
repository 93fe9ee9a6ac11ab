package forge

import (
	"context"
	"fmt"
	"net/url"
	"strconv"

	"bdx/models"
)

// developer is the lowest of GitLab's access levels that can push.
const developer = 30

type gitLab struct{ api *client }

type mergeRequest struct {
	IID        int
	State, SHA string
	Branch     string `json:"source_branch"`
	Source     int64  `json:"source_project_id"`
	Target     int64  `json:"target_project_id"`
}

func (m mergeRequest) pull() Pull {
	state := models.PRState(m.State)
	if !state.Ended() { // opened, or locked while it merges
		state = models.PROpen
	}
	return Pull{Number: m.IID, State: state, RepoID: strconv.FormatInt(m.Target, 10), Branch: m.Branch, Head: m.SHA, Fork: m.Source != m.Target}
}

func (gitLab) pagePath(repo string, number int) string {
	return fmt.Sprintf("/%s/-/merge_requests/%d", repo, number)
}
func (gitLab) gitPath(repo string) string { return "/" + repo + ".git" }
func (gitLab) project(repo string) string { return "/projects/" + url.PathEscape(repo) }

func (g gitLab) pulls(ctx context.Context, repo, branch string) ([]Pull, error) {
	found, err := get[[]mergeRequest](ctx, g.api, g.project(repo)+"/merge_requests"+pageQuery(1)+"&source_branch="+url.QueryEscape(branch))
	return each(found, mergeRequest.pull), err
}

func (g gitLab) create(ctx context.Context, repo string, d Draft) (Pull, error) {
	m, err := post[mergeRequest](ctx, g.api, g.project(repo)+"/merge_requests",
		map[string]string{"title": d.Title, "description": d.Body, "source_branch": d.Branch, "target_branch": d.Base})
	return m.pull(), err
}

func (g gitLab) pull(ctx context.Context, repo string, number int) (Pull, error) {
	m, err := get[mergeRequest](ctx, g.api, fmt.Sprintf("%s/merge_requests/%d", g.project(repo), number))
	return m.pull(), err
}

func (g gitLab) failedChecks(ctx context.Context, repo, commit string) (failed []models.Feedback, _ error) {
	statuses, err := list[struct {
		Name, Status, Description string
		URL                       string `json:"target_url"`
		AllowFailure              bool   `json:"allow_failure"`
	}](ctx, g.api, g.project(repo)+"/repository/commits/"+url.PathEscape(commit)+"/statuses")
	for _, s := range statuses {
		if s.Status == "failed" && !s.AllowFailure {
			failed = append(failed, models.Feedback{From: s.Name, Text: s.Description, URL: s.URL})
		}
	}
	return failed, err
}

func (g gitLab) comments(ctx context.Context, repo string, number int) (all []comment, _ error) {
	notes, err := list[struct {
		ID               int64
		Body             string
		System, Resolved bool
		Author           struct {
			ID       int64
			Username string
		}
		Position struct {
			Path string `json:"new_path"`
			Line int    `json:"new_line"`
		}
	}](ctx, g.api, fmt.Sprintf("%s/merge_requests/%d/notes", g.project(repo), number))
	for _, n := range notes {
		if !n.System && !n.Resolved {
			f := models.Feedback{ID: fmt.Sprint("comment:", n.ID), From: n.Author.Username, Path: n.Position.Path, Line: n.Position.Line, Text: n.Body}
			all = append(all, comment{f, strconv.FormatInt(n.Author.ID, 10)})
		}
	}
	return all, err
}

func (g gitLab) canWrite(ctx context.Context, repo, userID string) (bool, error) {
	member, err := get[struct {
		Level int `json:"access_level"`
	}](ctx, g.api, g.project(repo)+"/members/all/"+userID)
	return member.Level >= developer, err
}
