package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"bdx/models"
)

// remark is a review, a comment on a line, or one on the whole pull request.
type remark struct {
	ID                int64
	NodeID            string `json:"node_id"`
	ReplyTo           int64  `json:"in_reply_to_id"` // the first comment of its thread
	Body, Path, State string // only a review has a state
	Line              int
	User              struct{ Login string }
}

func (g gitHub) comments(ctx context.Context, repo string, number int) (all []comment, _ error) {
	for _, source := range []struct{ kind, parent, list string }{
		{"review", "pulls", "reviews"}, {"line", "pulls", "comments"}, {"comment", "issues", "comments"},
	} {
		remarks, err := list[remark](ctx, g.api, fmt.Sprintf("/repos/%s/%s/%d/%s", repo, source.parent, number, source.list))
		if err == nil && source.kind == "line" && len(remarks) > 0 {
			remarks, err = g.unresolved(ctx, repo, number, remarks)
		}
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

// unresolved leaves out the comments of resolved threads.
func (g gitHub) unresolved(ctx context.Context, repo string, number int, remarks []remark) ([]remark, error) {
	threads, err := g.threads(ctx, repo, number)
	resolved := map[int64]bool{} // by a thread's first comment
	for _, t := range threads {
		for _, first := range t.Comments.Nodes {
			if i := slices.IndexFunc(remarks, func(r remark) bool { return r.NodeID == first.ID }); i >= 0 {
				resolved[cmp.Or(remarks[i].ReplyTo, remarks[i].ID)] = t.IsResolved
			}
		}
	}
	return slices.DeleteFunc(remarks, func(r remark) bool { return resolved[cmp.Or(r.ReplyTo, r.ID)] }), err
}

const threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 50, after: $after) {
        nodes { isResolved comments(first: 1) { nodes { id } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`

type reviewThread struct {
	IsResolved bool
	Comments   struct{ Nodes []struct{ ID string } }
}

// threads asks the GraphQL API, as the REST one does not say what is resolved.
func (g gitHub) threads(ctx context.Context, repo string, number int) ([]reviewThread, error) {
	var request struct {
		Query     string `json:"query"`
		Variables struct {
			Owner  string `json:"owner"`
			Name   string `json:"name"`
			Number int    `json:"number"`
			After  string `json:"after,omitempty"`
		} `json:"variables"`
	}
	request.Query, request.Variables.Number = threadsQuery, number
	request.Variables.Owner, request.Variables.Name, _ = strings.Cut(repo, "/")
	type answer struct {
		Errors []struct{ Message string } // which come with status 200
		Data   struct {
			Repository struct {
				PullRequest struct {
					ReviewThreads struct {
						Nodes    []reviewThread
						PageInfo struct {
							HasNextPage bool
							EndCursor   string
						}
					}
				}
			}
		}
	}
	address := strings.TrimSuffix(g.api.base, "/v3") + "/graphql" // Enterprise Server has it beside /api/v3
	return pages(func(int) ([]reviewThread, bool, error) {
		reply, err := postTo[answer](ctx, g.api, address, request)
		if len(reply.Errors) > 0 {
			err = fmt.Errorf("GitHub did not list the review threads: %s", g.api.host.scrubber.Clean(reply.Errors[0].Message, 300))
		}
		found := reply.Data.Repository.PullRequest.ReviewThreads
		request.Variables.After = found.PageInfo.EndCursor
		return found.Nodes, found.PageInfo.HasNextPage, err
	})
}
