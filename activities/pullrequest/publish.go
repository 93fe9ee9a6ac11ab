package pullrequest

import (
	"cmp"
	"context"
	"fmt"

	"bdx/activities/forge"
	"bdx/activities/git"
	"bdx/models"
	"bdx/models/store"
)

// ChooseLanding decides, until an agent has been told, whether a mission's work
// goes to a pull request.
func (a *PullRequests) ChooseLanding(m *models.Mission) {
	if m.AgentID != "" || m.Landing == models.LandByAutopilot {
		return
	}
	m.Landing = ""
	if a.Missions.Provider(m).Info().Proposes(m.Request, m.Repository, a.Config.Projects[m.ProjectID].PullRequests) {
		m.Landing = models.LandByPullRequest
	}
}

// RunEnded commits, with a run's ending, the row that has its work proposed or
// its provider's pull request followed.
func (a *PullRequests) RunEnded(tx *store.Tx, m *models.Mission) error {
	switch {
	case !m.Request.Implements():
		return nil
	case !a.Missions.Provider(m).Info().Local:
		return a.followRemote(tx, m)
	case m.Landing != models.LandByPullRequest || m.Status != models.Succeeded || m.Attention == models.AttentionQuestion:
		return nil
	}
	err := tx.Propose(m)
	if models.CodeOf(err) == models.NotFound {
		m.PRNote, err = "the agent left no work to propose, so its issue stays open", nil
	}
	return err
}

// followRemote follows the pull request that a remote provider reports, if it
// is in the mission's own repository and the user has configured that host.
func (a *PullRequests) followRemote(tx *store.Tx, m *models.Mission) error {
	repo, number, ok := a.Hosts.LocatePull(m.GitPRURL)
	if !ok || !repo.Configured() || m.Repository == nil {
		return nil
	}
	if mapped, _ := a.Hosts.Locate(m.Repository.URL); mapped != repo {
		return nil
	}
	if last, err := tx.PullRequestOf(m.ID); err != nil || last != nil && last.Number == number {
		return err
	}
	return tx.AddPullRequest(m, models.PullRequest{State: models.PROpen, Host: repo.Kind, Repo: repo.Path, Number: number, URL: m.GitPRURL})
}

// route is the way from a mission's branch to its code host.
type route struct {
	git.Outbox
	repo   forge.Repository
	remote git.Remote
}

// publish pushes what the host lacks, and opens the pull request if need be.
func (a *PullRequests) publish(ctx context.Context, p *models.PullRequest, m *models.Mission) error {
	r, err := a.route(ctx, p, m)
	if err == nil && p.Unpushed() {
		err = a.push(ctx, p, r)
	}
	if err != nil {
		return fmt.Errorf("it could not be pushed: %w", err)
	}
	if p.State != models.PROpening {
		return nil
	}
	if err := a.open(ctx, p, m, r); err != nil {
		return fmt.Errorf("its pull request could not be opened: %w", err)
	}
	return nil
}

func (a *PullRequests) route(ctx context.Context, p *models.PullRequest, m *models.Mission) (r route, err error) {
	switch r.Outbox, err = a.Checkouts.Outbox(ctx, m.ID); {
	case err != nil:
	case p.URL != "":
		r.repo, err = a.repositoryOf(p)
	case m.Repository != nil:
		r.repo, err = a.Hosts.Locate(m.Repository.URL)
	default:
		r.repo, err = a.Hosts.Locate(r.Origin)
	}
	if err == nil {
		r.remote.URL = r.repo.GitURL()
		r.remote.Authorization, err = r.repo.GitAuthorization(ctx)
	}
	return r, err
}

// push may replace commits that bdx itself pushed, and no others.
func (a *PullRequests) push(ctx context.Context, p *models.PullRequest, r route) error {
	commit := p.Commit
	tip, err := r.Tip(ctx, r.remote, p.Branch)
	if err != nil {
		return err
	}
	if tip != commit {
		theirs := tip
		if tip != "" && tip == p.Pushed {
			theirs = p.Theirs
		}
		if theirs != "" {
			if kept, err := r.Includes(ctx, commit, theirs); !kept {
				return cmp.Or(err, fmt.Errorf("someone else has pushed to %s on %s; merge their commits into the branch, and send the mission a follow-up", p.Branch, r.repo.Label))
			}
		}
		if err := a.save(ctx, p, func(p *models.PullRequest) { p.Theirs = theirs }); err != nil {
			return err
		}
		if err := r.Push(ctx, r.remote, p.Branch, commit, tip); err != nil {
			return err
		}
	}
	return a.recordPush(ctx, p, r, commit)
}

// recordPush asks the host again, as the pull request may have ended since it
// was read. A commit that came too late stays unpushed, and so gets another.
func (a *PullRequests) recordPush(ctx context.Context, p *models.PullRequest, r route, commit string) (err error) {
	var pull forge.Pull
	if p.Number != 0 {
		if pull, err = r.repo.Pull(ctx, p.Number); err != nil {
			return err
		}
	}
	return a.save(ctx, p, func(p *models.PullRequest) {
		if pull.State.Ended() {
			p.Learn(pull.State)
		}
		if !pull.State.Ended() || pull.At(commit) {
			p.Pushed = commit
		}
	})
}

func (a *PullRequests) open(ctx context.Context, p *models.PullRequest, m *models.Mission, r route) (err error) {
	draft := forge.Draft{Branch: p.Branch, Base: r.Base, Commit: p.Pushed}
	if draft.Base == "" {
		if draft.Base, err = r.DefaultBranch(ctx, r.remote); err != nil {
			return err
		}
	}
	issue, err := a.Missions.Store.Read(ctx).Issue(m.ProjectID, m.IssueID)
	if err != nil && models.CodeOf(err) != models.NotFound {
		return err
	}
	draft.Title, draft.Body, err = forge.Describe(forge.Subject{
		IssueID: m.IssueID, Title: m.Title, Description: issue.Description, Summary: m.ResultSummary, MissionID: m.ID, Actor: m.Actor,
	}, a.Config.Projects[m.ProjectID].PullRequestTemplate, a.Config.Scrubber)
	if err != nil {
		return err
	}
	pull, err := r.repo.Open(ctx, draft)
	if err != nil {
		return err
	}
	return a.save(ctx, p, func(p *models.PullRequest) {
		p.State, p.Host, p.Repo, p.RepoID = pull.State, r.repo.Kind, r.repo.Path, pull.RepoID
		p.Number, p.URL = pull.Number, r.repo.PageURL(pull.Number)
	})
}
