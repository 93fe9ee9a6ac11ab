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
	return pages(func(int) ([]T, bool, error) {
		reply, err := get[values[T]](ctx, c, fmt.Sprintf("%s?limit=%d&start=%d", path, pageSize, start))
		start = reply.NextPageStart
		return reply.Values, !reply.IsLastPage, err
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

func (b dataCenter) failedChecks(ctx context.Context, _ string, p Pull) ([]models.Feedback, error) {
	builds, err := dataCenterList[build](ctx, b.api, "/build-status/1.0/commits/"+url.PathEscape(p.Head))
	return failedBuilds(builds), err
}

type dataCenterUser struct{ Name string }

type dataCenterComment struct {
	ID             int64
	Text, State    string // a task that is done is RESOLVED
	ThreadResolved bool
	Author         dataCenterUser
	Replies        []dataCenterComment `json:"comments"`
}

type anchor struct {
	Path string
	Line int
}

// thread returns a comment and the replies beneath it, unless it is resolved.
func (c dataCenterComment) thread(at anchor) []comment {
	if c.ThreadResolved || c.State == "RESOLVED" {
		return nil
	}
	all := []comment{{models.Feedback{ID: fmt.Sprint("comment:", c.ID), From: c.Author.Name, Path: at.Path, Line: at.Line, Text: c.Text}, c.Author.Name}}
	for _, reply := range c.Replies {
		all = append(all, reply.thread(at)...)
	}
	return all
}

func (b dataCenter) comments(ctx context.Context, repo string, number int) (all []comment, _ error) {
	activities, err := dataCenterList[struct {
		CommentAction string
		Comment       dataCenterComment
		CommentAnchor anchor
	}](ctx, b.api, "/api/1.0"+b.pagePath(repo, number)+"/activities")
	for _, a := range slices.Backward(activities) { // which come newest first
		if a.CommentAction == "ADDED" {
			all = append(all, a.Comment.thread(a.CommentAnchor)...)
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
