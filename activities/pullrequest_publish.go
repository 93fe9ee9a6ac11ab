package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"bdx/activities/forge"
	"bdx/activities/git"
	"bdx/models"
	"bdx/models/store"
)

// chooseLanding decides, until an agent has been told, whether a mission's work
// goes to a pull request. Under `bdx runner`, a is nil and none does.
func (a *PullRequests) chooseLanding(m *models.Mission) {
	if a == nil || m.AgentID != "" || m.Landing == models.LandByAutopilot {
		return
	}
	m.Landing = ""
	optedIn := a.Config.Projects[m.ProjectID].PullRequests || m.Repository != nil && m.Repository.AutoCreatePR
	if optedIn && m.Request.Implements() && a.Missions.provider(m).Info().Local {
		m.Landing = models.LandByPullRequest
	}
}

// runEnded commits, with a run's ending, the row that has its work proposed or
// its provider's pull request followed.
func (a *PullRequests) runEnded(tx *store.Tx, m *models.Mission) error {
	switch {
	case a == nil || !m.Request.Implements():
		return nil
	case !a.Missions.provider(m).Info().Local:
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

// publish pushes what the host lacks, and opens the pull request if need be.
func (a *PullRequests) publish(ctx context.Context, p *models.PullRequest, m *models.Mission) error {
	outbox, repo, err := a.destination(ctx, p, m)
	if err == nil && p.Unpushed() {
		err = a.push(ctx, p, outbox, repo)
	}
	if err != nil {
		return fmt.Errorf("it could not be pushed: %w", err)
	}
	if p.State != models.PROpening {
		return nil
	}
	if err := a.open(ctx, p, m, outbox, repo); err != nil {
		return fmt.Errorf("its pull request could not be opened: %w", err)
	}
	return nil
}

func (a *PullRequests) destination(ctx context.Context, p *models.PullRequest, m *models.Mission) (outbox git.Outbox, repo forge.Repository, err error) {
	switch outbox, err = a.Checkouts.Outbox(ctx, m.ID); {
	case err != nil:
	case p.URL != "":
		repo, err = a.repositoryOf(p)
	case m.Repository != nil:
		repo, err = a.Hosts.Locate(m.Repository.URL)
	default:
		repo, err = a.Hosts.Locate(outbox.Origin)
	}
	return outbox, repo, err
}

// push may replace commits that bdx itself pushed, and no others.
func (a *PullRequests) push(ctx context.Context, p *models.PullRequest, outbox git.Outbox, repo forge.Repository) error {
	authorization, err := repo.GitAuthorization(ctx)
	if err != nil {
		return err
	}
	remote, commit := git.Remote{URL: repo.GitURL(), Authorization: authorization}, p.Commit
	tip, err := outbox.Tip(ctx, remote, p.Branch)
	if err != nil {
		return err
	}
	if tip != commit {
		theirs := tip
		if tip != "" && tip == p.Pushed {
			theirs = p.Theirs
		}
		if theirs != "" {
			if kept, err := outbox.Includes(ctx, commit, theirs); !kept {
				return cmp.Or(err, fmt.Errorf("someone else has pushed to %s on %s; merge their commits into the branch, and send the mission a follow-up", p.Branch, repo.Label))
			}
		}
		if err := a.save(ctx, p, func(p *models.PullRequest) { p.Theirs = theirs }); err != nil {
			return err
		}
		if err := outbox.Push(ctx, remote, p.Branch, commit, tip); err != nil {
			return err
		}
	}
	return a.save(ctx, p, func(p *models.PullRequest) { p.Pushed = commit })
}

func (a *PullRequests) open(ctx context.Context, p *models.PullRequest, m *models.Mission, outbox git.Outbox, repo forge.Repository) error {
	draft := forge.Draft{Branch: p.Branch, Base: outbox.Base, Commit: p.Pushed}
	if draft.Base == "" {
		return errors.New("the work did not start from a branch, so there is none to merge it into")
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
	pull, err := repo.Open(ctx, draft)
	if err != nil {
		return err
	}
	return a.save(ctx, p, func(p *models.PullRequest) {
		p.State, p.Host, p.Repo, p.RepoID = pull.State, repo.Kind, repo.Path, pull.RepoID
		p.Number, p.URL = pull.Number, repo.PageURL(pull.Number)
	})
}
