package store

import (
	"context"
	"reflect"
	"strings"

	"bdx/models"
)

// TopicPullRequests fires when a pull request comes or changes.
const TopicPullRequests Topic = "pull_requests"

// PullRequest returns a pull request, or NotFound.
func (r Reader) PullRequest(id string) (*models.PullRequest, error) {
	return take[*models.PullRequest](r.db.Where("id = ?", id), "no pull request has the id %.40q", id)
}

// PullRequestOf returns a mission's latest pull request, or nil.
func (r Reader) PullRequestOf(missionID string) (*models.PullRequest, error) {
	return first[models.PullRequest](r.db.Where("mission_id = ?", missionID).Order("created_at DESC"))
}

// PullRequestsAbout returns the pull requests that an event tells of: one for
// each mission that opened or adopted it.
func (r Reader) PullRequestsAbout(e models.PullRequestEvent) ([]models.PullRequest, error) {
	return find[models.PullRequest](r.db.Where(
		"host = ? AND number = ? AND (repo_id <> '' AND repo_id = ? OR repo_id = '' AND repo = ?)",
		e.Host, e.Number, e.RepoID, strings.ToLower(e.Repo)))
}

// DuePullRequests returns the ids of the pull requests that need their workflow now.
func (r Reader) DuePullRequests() (ids []string, err error) {
	err = r.db.Model(&models.PullRequest{}).Where("due_at IS NOT NULL AND due_at <= ?", models.Now()).Pluck("id", &ids).Error
	return ids, err
}

// CountOpenPullRequests counts those that are being followed on a host.
func (r Reader) CountOpenPullRequests(host string) (int, error) {
	return count(r.db.Model(&models.PullRequest{}).Where("due_at IS NOT NULL AND host = ?", host))
}

// Propose has the work on a mission's branch pushed, and its pull request
// opened if it has no open one. Call it within UpdateMission. It does nothing
// if that work is proposed already, and returns NotFound if there is none.
func (tx *Tx) Propose(m *models.Mission) error {
	diff, err := tx.Diff(m.ID)
	if err != nil {
		return err
	}
	last, err := tx.PullRequestOf(m.ID)
	switch {
	case err != nil:
		return err
	case last == nil:
		return tx.AddPullRequest(m, models.PullRequest{State: models.PROpening, Branch: diff.Branch, Commit: diff.Commit})
	case !last.State.Ended():
		last.Commit = diff.Commit
		if !last.Unpushed() {
			return nil
		}
		last.Feedback = nil
		last.Wake()
		tx.Notify(TopicPullRequests)
		return tx.db.Save(last).Error
	case last.Pushed == diff.Commit:
		return nil
	}
	return tx.AddPullRequest(m, models.PullRequest{State: models.PROpening, Branch: last.Branch, Commit: diff.Commit})
}

// AddPullRequest makes p a mission's latest pull request, due at once. Call it
// within UpdateMission.
func (tx *Tx) AddPullRequest(m *models.Mission, p models.PullRequest) error {
	p.ID, p.MissionID, p.CreatedAt = models.NewID("pr"), m.ID, models.Now()
	p.Wake()
	m.GitPRURL, m.PRState, m.PRNote = p.URL, p.State, ""
	tx.Notify(TopicPullRequests)
	return tx.db.Create(&p).Error
}

// PullRequestChange alters a pull request, and perhaps its mission.
type PullRequestChange func(*Tx, *models.PullRequest, *models.Mission) error

// UpdatePullRequest is Tx.UpdatePullRequest in a transaction of its own.
func (s *Store) UpdatePullRequest(ctx context.Context, id string, change PullRequestChange) (p *models.PullRequest, err error) {
	err = s.Write(ctx, func(tx *Tx) (err error) {
		p, err = tx.UpdatePullRequest(id, change)
		return err
	})
	return p, err
}

// UpdatePullRequest applies change and returns the result. The mission's
// record is kept in step with its latest pull request.
func (tx *Tx) UpdatePullRequest(id string, change PullRequestChange) (*models.PullRequest, error) {
	p, err := tx.PullRequest(id)
	if err != nil {
		return nil, err
	}
	_, err = tx.UpdateMission(p.MissionID, func(tx *Tx, m *models.Mission) error {
		before := *p
		if err := change(tx, p, m); err != nil || reflect.DeepEqual(&before, p) {
			return err
		}
		latest, err := tx.PullRequestOf(m.ID)
		if err != nil {
			return err
		}
		if latest.ID == p.ID {
			m.GitPRURL, m.PRState, m.PRNote = p.URL, p.State, p.Problem
		}
		tx.Notify(TopicPullRequests)
		return tx.db.Save(p).Error
	})
	return p, err
}
