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

func (g gitHub) canWrite(ctx context.Context, repo, login string) (bool, error) {
	reply, err := get[struct{ Permission string }](ctx, g.api, "/repos/"+repo+"/collaborators/"+url.PathEscape(login)+"/permission")
	return reply.Permission == "write" || reply.Permission == "admin", err
}
