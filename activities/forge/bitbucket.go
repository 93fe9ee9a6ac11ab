package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"bdx/models"
)

// values is a page of a list, in either Bitbucket.
type values[T any] struct {
	Values []T
	// Cloud gives the address of the next page, if there is one.
	Next string
	// Data Center says where it starts, and any of its pages may be short.
	IsLastPage    bool
	NextPageStart int
}

// build is a check, in either Bitbucket. Its key is often a hash.
type build struct{ Key, Name, State, Description, URL string }

func failedBuilds(builds []build) (failed []models.Feedback) {
	for _, b := range builds {
		if b.State == "FAILED" {
			failed = append(failed, models.Feedback{From: cmp.Or(b.Name, b.Key), Text: b.Description, URL: b.URL})
		}
	}
	return failed
}

func bitbucketState(state string) models.PRState {
	switch state {
	case "MERGED":
		return models.PRMerged
	case "DECLINED", "SUPERSEDED":
		return models.PRClosed
	}
	return models.PROpen
}

type bitbucketCloud struct{ api *client }

type cloudPull struct {
	ID                  int
	State               string
	Source, Destination struct {
		Branch     struct{ Name string }
		Commit     struct{ Hash string }
		Repository struct{ UUID string }
	}
}

func (p cloudPull) pull() Pull {
	return Pull{
		Number: p.ID, State: bitbucketState(p.State), RepoID: p.Destination.Repository.UUID,
		Branch: p.Source.Branch.Name, Head: p.Source.Commit.Hash, Fork: p.Source.Repository != p.Destination.Repository,
	}
}

func cloudList[T any](ctx context.Context, c *client, path string) ([]T, error) {
	return pages(func(page int) ([]T, bool, error) {
		reply, err := get[values[T]](ctx, c, fmt.Sprintf("%s?pagelen=%d&page=%d", path, pageSize, page))
		return reply.Values, reply.Next != "", err
	})
}

func (bitbucketCloud) pagePath(repo string, number int) string {
	return fmt.Sprintf("/%s/pull-requests/%d", repo, number)
}
func (bitbucketCloud) gitPath(repo string) string { return "/" + repo + ".git" }

func (b bitbucketCloud) pulls(ctx context.Context, repo, branch string) ([]Pull, error) {
	// Beside q, the state parameter is ignored, so the states go into q.
	filter := fmt.Sprintf(`source.branch.name=%q AND (state="OPEN" OR state="MERGED" OR state="DECLINED" OR state="SUPERSEDED")`, branch)
	query := url.Values{"q": {filter}, "sort": {"-updated_on"}, "pagelen": {"50"}}
	found, err := get[values[cloudPull]](ctx, b.api, "/repositories/"+repo+"/pullrequests?"+query.Encode())
	return each(found.Values, cloudPull.pull), err
}

func (b bitbucketCloud) create(ctx context.Context, repo string, d Draft) (Pull, error) {
	type end struct {
		Branch struct {
			Name string `json:"name"`
		} `json:"branch"`
	}
	body := struct {
		Title       string `json:"title"`
		Description string `json:"description"`
		Source      end    `json:"source"`
		Destination end    `json:"destination"`
	}{Title: d.Title, Description: d.Body}
	body.Source.Branch.Name, body.Destination.Branch.Name = d.Branch, d.Base
	p, err := post[cloudPull](ctx, b.api, "/repositories/"+repo+"/pullrequests", body)
	return p.pull(), err
}

func (b bitbucketCloud) pull(ctx context.Context, repo string, number int) (Pull, error) {
	p, err := get[cloudPull](ctx, b.api, fmt.Sprintf("/repositories/%s/pullrequests/%d", repo, number))
	return p.pull(), err
}

func (b bitbucketCloud) failedChecks(ctx context.Context, repo string, p Pull) ([]models.Feedback, error) {
	builds, err := cloudList[build](ctx, b.api, "/repositories/"+repo+"/commit/"+url.PathEscape(p.Head)+"/statuses")
	return failedBuilds(builds), err
}

func (b bitbucketCloud) comments(ctx context.Context, repo string, number int) (all []comment, _ error) {
	found, err := cloudList[struct {
		ID               int64
		Deleted, Pending bool
		Parent           struct{ ID int64 }
		Resolution       *struct{} // only on the first comment of a thread
		Content          struct{ Raw string }
		User             struct{ UUID, Nickname string }
		Inline           struct {
			Path string
			To   int
		}
	}](ctx, b.api, fmt.Sprintf("/repositories/%s/pullrequests/%d/comments", repo, number))
	resolved := map[int64]bool{}
	for _, c := range found { // oldest first, so a reply follows its parent
		resolved[c.ID] = c.Resolution != nil || resolved[c.Parent.ID]
		if !c.Deleted && !c.Pending && !resolved[c.ID] {
			f := models.Feedback{ID: fmt.Sprint("comment:", c.ID), From: c.User.Nickname, Path: c.Inline.Path, Line: c.Inline.To, Text: c.Content.Raw}
			all = append(all, comment{f, c.User.UUID})
		}
	}
	return all, err
}

func (b bitbucketCloud) canWrite(ctx context.Context, repo, uuid string) (bool, error) {
	workspace, name, _ := strings.Cut(repo, "/")
	grants, err := get[values[struct {
		Permission string
		User       struct{ UUID string }
	}]](ctx, b.api, "/workspaces/"+workspace+"/permissions/repositories/"+name+"?q="+url.QueryEscape(fmt.Sprintf("user.uuid=%q", uuid)))
	for _, g := range grants.Values {
		if g.User.UUID == uuid && (g.Permission == "write" || g.Permission == "admin") {
			return true, nil
		}
	}
	return false, err
}
