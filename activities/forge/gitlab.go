package forge

import (
	"context"
	"fmt"
	"net/url"
	"slices"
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
	// Pipeline is the latest, which may be an earlier commit's.
	Pipeline struct{ SHA string } `json:"head_pipeline"`
}

func (m mergeRequest) pull() Pull {
	state := models.PRState(m.State)
	if !state.Ended() { // opened, or locked while it merges
		state = models.PROpen
	}
	return Pull{
		Number: m.IID, State: state, RepoID: strconv.FormatInt(m.Target, 10),
		Branch: m.Branch, Head: m.SHA, Fork: m.Source != m.Target, tested: m.Pipeline.SHA,
	}
}

func (gitLab) pagePath(repo string, number int) string {
	return fmt.Sprintf("/%s/-/merge_requests/%d", repo, number)
}
func (gitLab) gitPath(repo string) string { return "/" + repo + ".git" }
func (gitLab) project(repo string) string { return "/projects/" + url.PathEscape(repo) }

func (g gitLab) pulls(ctx context.Context, repo, branch string) ([]Pull, error) {
	found, err := get[[]mergeRequest](ctx, g.api, paged(g.project(repo)+"/merge_requests?source_branch="+url.QueryEscape(branch), 1))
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

// failedChecks also reads a merged results pipeline, which runs on a merge of
// the head into the target, and so leaves no status on the head itself.
func (g gitLab) failedChecks(ctx context.Context, repo string, p Pull) ([]models.Feedback, error) {
	failed, err := g.failedStatuses(ctx, repo, p.Head)
	if err != nil || p.tested == "" || p.tested == p.Head {
		return failed, err
	}
	tested, err := get[struct {
		Parents []string `json:"parent_ids"`
	}](ctx, g.api, g.commit(repo, p.tested))
	switch {
	case err != nil && !notFound(err):
		return nil, err
	case !slices.Contains(tested.Parents, p.Head): // the head's own has yet to begin
		return failed, nil
	}
	merged, err := g.failedStatuses(ctx, repo, p.tested)
	return append(failed, merged...), err
}

func (g gitLab) commit(repo, sha string) string {
	return g.project(repo) + "/repository/commits/" + url.PathEscape(sha)
}

func (g gitLab) failedStatuses(ctx context.Context, repo, commit string) (failed []models.Feedback, _ error) {
	statuses, err := list[struct {
		Name, Status, Description string
		URL                       string `json:"target_url"`
		AllowFailure              bool   `json:"allow_failure"`
	}](ctx, g.api, g.commit(repo, commit)+"/statuses")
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
	}](ctx, g.api, fmt.Sprintf("%s/merge_requests/%d/notes?sort=asc", g.project(repo), number))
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
