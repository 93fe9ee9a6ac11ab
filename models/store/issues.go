package store

import (
	"slices"

	"gorm.io/gorm/clause"

	"bdx/models"
)

// TopicIssues fires when any project's issues change.
const TopicIssues Topic = "issues"

// IssuesTopic fires when the project's issues change.
func IssuesTopic(projectID string) Topic { return Topic("issues:" + projectID) }

// rowsPerStatement keeps a statement within every database's limit on parameters.
const rowsPerStatement = 500

// Issue returns the mirror's copy of an issue, or NotFound.
func (r Reader) Issue(projectID, id string) (models.Issue, error) {
	return take[models.Issue](r.db.Where("project_id = ? AND id = ?", projectID, id), "project %s has no issue %.80q", projectID, id)
}

// IssueAnyCase is Issue for an id that someone typed: if none is spelt so, it
// takes the one that differs only in letter case.
func (r Reader) IssueAnyCase(projectID, id string) (models.Issue, error) {
	issue, err := r.Issue(projectID, id)
	if models.CodeOf(err) != models.NotFound {
		return issue, err
	}
	switch found, findErr := find[models.Issue](r.db.Where("project_id = ? AND lower(id) = lower(?)", projectID, id).Limit(2)); {
	case findErr != nil:
		return issue, findErr
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return issue, models.Errorf(models.BadRequest, "%.80q could be %s or %s; spell it as the ledger does", id, found[0].ID, found[1].ID)
	}
	return issue, err
}

// IssueDetail is Issue, with the titles and states of the issues it is linked to.
func (r Reader) IssueDetail(projectID, id string) (models.Issue, error) {
	issue, err := r.Issue(projectID, id)
	if err != nil {
		return issue, err
	}
	var ids []string
	for _, ref := range slices.Concat(issue.Dependencies, issue.Dependents) {
		ids = append(ids, ref.ID)
	}
	linked, err := r.summaries(projectID, ids)
	for _, refs := range [][]models.IssueRef{issue.Dependencies, issue.Dependents} {
		for i := range refs {
			if other, ok := linked[refs[i].ID]; ok {
				refs[i].Title, refs[i].Status, refs[i].IssueType, refs[i].Priority = other.Title, other.Status, other.IssueType, &other.Priority
			}
		}
	}
	return issue, err
}

// summaries returns the issues with the given ids, as lists show them.
func (r Reader) summaries(projectID string, ids []string) (map[string]*models.Issue, error) {
	byID := make(map[string]*models.Issue, len(ids))
	for some := range slices.Chunk(ids, rowsPerStatement) {
		rows, err := find[models.Issue](r.db.
			Select(`project_id, id, title, status, priority, issue_type, assignee, owner, labels, created_at, updated_at,
				ready, blocked, dependency_count, dependent_count, comment_count`).
			Where("project_id = ? AND id IN ?", projectID, some))
		if err != nil {
			return nil, err
		}
		for i := range rows {
			byID[rows[i].ID] = &rows[i]
		}
	}
	return byID, nil
}

// Activity returns a project's events, newest first: all of them, or those of
// one issue if issueID is set.
func (r Reader) Activity(projectID, issueID string, w models.Window) ([]models.IssueEvent, error) {
	query := r.db.Table("issue_events e").
		Select(`e.*, (SELECT name FROM projects WHERE id = e.project_id) AS project_name,
			(SELECT title FROM issues WHERE project_id = e.project_id AND id = e.issue_id) AS issue_title`).
		Where("e.project_id = ?", projectID).Offset(w.Offset).Limit(w.Limit)
	if issueID != "" {
		return find[models.IssueEvent](query.Where("e.issue_id = ?", issueID).Order("e.seq DESC"))
	}
	return find[models.IssueEvent](query.Order("e.created_at DESC, e.seq DESC, e.issue_id DESC"))
}

// MirroredIssue is an issue as the mirror writes it.
type MirroredIssue struct {
	models.Issue
	Events []models.IssueEvent `gorm:"-"` // oldest first
	// Digest changes whenever the rest does.
	Digest string
}

// IssueDigests returns the digest of each of a project's issues, by id.
func (r Reader) IssueDigests(projectID string) (map[string]string, error) {
	rows, err := find[struct{ ID, Digest string }](r.db.Table("issues").Select("id, digest").Where("project_id = ?", projectID))
	digests := make(map[string]string, len(rows))
	for _, row := range rows {
		digests[row.ID] = row.Digest
	}
	return digests, err
}

// PutIssues adds or replaces up to 500 of a project's issues.
func (tx *Tx) PutIssues(projectID string, issues ...MirroredIssue) error {
	revision, err := tx.nextRevision(projectID)
	if err != nil {
		return err
	}
	type row struct {
		MirroredIssue
		Revision int64
	}
	rows, ids := make([]row, len(issues)), make([]string, len(issues))
	var events []models.IssueEvent
	for i, issue := range issues {
		issue.ProjectID = projectID
		rows[i], ids[i] = row{issue, revision}, issue.ID
		for seq, event := range issue.Events {
			event.ProjectID, event.IssueID, event.Seq = projectID, issue.ID, seq
			events = append(events, event)
		}
	}
	if err := tx.db.Table("issues").Clauses(clause.OnConflict{UpdateAll: true}).Create(rows).Error; err != nil {
		return err
	}
	if err := tx.db.Exec("DELETE FROM issue_events WHERE project_id = ? AND issue_id IN ?", projectID, ids).Error; err != nil {
		return err
	}
	for some := range slices.Chunk(events, rowsPerStatement) {
		if err := tx.db.Create(some).Error; err != nil {
			return err
		}
	}
	return nil
}

// DeleteIssues removes up to 500 of a project's issues.
func (tx *Tx) DeleteIssues(projectID string, ids []string) error {
	if _, err := tx.nextRevision(projectID); err != nil {
		return err
	}
	if err := tx.db.Exec("UPDATE issue_revisions SET last_removal = revision WHERE project_id = ?", projectID).Error; err != nil {
		return err
	}
	if err := tx.db.Exec("DELETE FROM issue_events WHERE project_id = ? AND issue_id IN ?", projectID, ids).Error; err != nil {
		return err
	}
	return tx.db.Exec("DELETE FROM issues WHERE project_id = ? AND id IN ?", projectID, ids).Error
}

func (tx *Tx) nextRevision(projectID string) (revision int64, err error) {
	tx.Notify(TopicIssues, IssuesTopic(projectID))
	err = tx.db.Raw(`INSERT INTO issue_revisions VALUES (?, 1, 0)
		ON CONFLICT (project_id) DO UPDATE SET revision = issue_revisions.revision + 1 RETURNING revision`, projectID).Scan(&revision).Error
	return revision, err
}

// IssueFiledBy returns the issue whose metadata names the mission, as the
// prompt of a File asks, or NotFound.
func (r Reader) IssueFiledBy(projectID, missionID string) (models.Issue, error) {
	query := r.db.Where("project_id = ? AND metadata LIKE '%bdx_request%' AND metadata LIKE ?", projectID, "%"+missionID+"%")
	return take[models.Issue](query, "mission %s has filed no issue", missionID)
}
