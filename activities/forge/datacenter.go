package forge

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"bdx/models"
)

// dataCenter is Bitbucket Data Center. A repo is a project's key and a slug.
type dataCenter struct{ api *client }

type dataCenterPull struct {
	ID             int
	State          string
	FromRef, ToRef struct {
		DisplayID, LatestCommit string
		Repository              struct{ ID int64 }
	}
}

func (p dataCenterPull) pull() Pull {
	return Pull{
		Number: p.ID, State: bitbucketState(p.State), RepoID: strconv.FormatInt(p.ToRef.Repository.ID, 10),
		Branch: p.FromRef.DisplayID, Head: p.FromRef.LatestCommit, Fork: p.FromRef.Repository != p.ToRef.Repository,
	}
}

// dataCenterList reads a list, whose pages say where the next one starts.
func dataCenterList[T any](ctx context.Context, c *client, path string) ([]T, error) {
	start := 0
	return pages(func(int) ([]T, error) {
		if start < 0 {
			return nil, nil
		}
		reply, err := get[struct {
			Values        []T
			IsLastPage    bool
			NextPageStart int
		}](ctx, c, fmt.Sprintf("%s?limit=%d&start=%d", path, pageSize, start))
		if start = reply.NextPageStart; reply.IsLastPage {
			start = -1
		}
		return reply.Values, err
	})
}

func (dataCenter) pullsPath(repo string) string {
	key, slug, _ := strings.Cut(repo, "/")
	return "/projects/" + strings.ToUpper(key) + "/repos/" + slug + "/pull-requests"
}

func (b dataCenter) pagePath(repo string, number int) string {
	return fmt.Sprintf("%s/%d", b.pullsPath(repo), number)
}
func (dataCenter) gitPath(repo string) string { return "/scm/" + repo + ".git" }

func (b dataCenter) pulls(ctx context.Context, repo, branch string) ([]Pull, error) {
	found, err := get[values[dataCenterPull]](ctx, b.api,
		"/api/1.0"+b.pullsPath(repo)+"?state=ALL&direction=OUTGOING&at="+url.QueryEscape("refs/heads/"+branch))
	return each(found.Values, dataCenterPull.pull), err
}

func (b dataCenter) create(ctx context.Context, repo string, d Draft) (Pull, error) {
	type ref struct {
		ID string `json:"id"`
	}
	p, err := post[dataCenterPull](ctx, b.api, "/api/1.0"+b.pullsPath(repo), struct {
		Title       string `json:"title"`
		Description string `json:"description"`
		From        ref    `json:"fromRef"`
		To          ref    `json:"toRef"`
	}{d.Title, d.Body, ref{"refs/heads/" + d.Branch}, ref{"refs/heads/" + d.Base}})
	return p.pull(), err
}

func (b dataCenter) pull(ctx context.Context, repo string, number int) (Pull, error) {
	p, err := get[dataCenterPull](ctx, b.api, "/api/1.0"+b.pagePath(repo, number))
	return p.pull(), err
}

func (b dataCenter) failedChecks(ctx context.Context, _, commit string) ([]models.Feedback, error) {
	builds, err := dataCenterList[build](ctx, b.api, "/build-status/1.0/commits/"+url.PathEscape(commit))
	return failedBuilds(builds), err
}

type dataCenterUser struct{ Name string }

func (b dataCenter) comments(ctx context.Context, repo string, number int) (all []comment, _ error) {
	activities, err := dataCenterList[struct {
		CommentAction string
		Comment       struct {
			ID     int64
			Text   string
			Author dataCenterUser
		}
		CommentAnchor struct {
			Path string
			Line int
		}
	}](ctx, b.api, "/api/1.0"+b.pagePath(repo, number)+"/activities")
	for _, a := range activities {
		if c, at := a.Comment, a.CommentAnchor; a.CommentAction == "ADDED" {
			f := models.Feedback{ID: fmt.Sprint("comment:", c.ID), From: c.Author.Name, Path: at.Path, Line: at.Line, Text: c.Text}
			all = append(all, comment{f, c.Author.Name})
		}
	}
	return all, err
}

// canWrite searches among the repository's writers, which counts groups and
// project rights too. The search matches parts of names.
func (b dataCenter) canWrite(ctx context.Context, repo, name string) (bool, error) {
	key, slug, _ := strings.Cut(repo, "/")
	query := url.Values{
		"filter": {name}, "limit": {"100"},
		"permission.1": {"REPO_WRITE"}, "permission.1.projectKey": {strings.ToUpper(key)}, "permission.1.repositorySlug": {slug},
	}
	writers, err := get[values[dataCenterUser]](ctx, b.api, "/api/1.0/users?"+query.Encode())
	return slices.Contains(writers.Values, dataCenterUser{name}), err
}
