package store

import "bdx/models"

// IssueRevisions returns, by project, a number that grows when its issues change.
func (r Reader) IssueRevisions() (map[string]int64, error) {
	rows, err := find[struct {
		ProjectID string
		Revision  int64
	}](r.db.Table("issue_revisions"))
	revisions := make(map[string]int64, len(rows))
	for _, row := range rows {
		revisions[row.ProjectID] = row.Revision
	}
	return revisions, err
}

// IssuesOffPage returns the most urgent of a project's open issues that have no
// bullet on a page, with their ids, titles and statuses.
func (r Reader) IssuesOffPage(pageID string, p models.Project, limit int) ([]models.Issue, error) {
	return find[models.Issue](r.db.Select("id, title, status").
		Where("project_id = ? AND status = ?", p.ID, models.IssueOpen).
		Where("id NOT IN (SELECT issue_id FROM bullets WHERE page_id = ? AND issue_dir = ?)", pageID, p.Dir).
		Order("priority, created_at, id").Limit(limit))
}

// IssuesAtOdds returns a project's issues whose bullets on a page have another
// title or box, unless they are being closed.
func (r Reader) IssuesAtOdds(pageID string, p models.Project) ([]models.Issue, error) {
	return find[models.Issue](r.db.Raw(`
		SELECT i.id, i.title, i.status FROM bullets b JOIN issues i ON i.project_id = ? AND i.id = b.issue_id
		WHERE b.page_id = ? AND b.issue_dir = ? AND b.closing_for = ''
			AND ((b.box = 'ticked') <> (i.status = 'closed') OR b.text <> i.id || ' - ' || i.title)`, p.ID, pageID, p.Dir))
}

// TickedBullets returns the ids of the bullets whose issues wait to be closed.
func (r Reader) TickedBullets() (ids []string, err error) {
	err = r.db.Model(&models.Bullet{}).Where("closing_for <> ''").Pluck("id", &ids).Error
	return ids, err
}

// BulletMachine returns the machine that has the ledger of a bullet's issue, or "".
func (r Reader) BulletMachine(id string) (machine string, err error) {
	err = r.db.Raw("SELECT COALESCE(MIN(machine), '') FROM projects JOIN bullets ON issue_dir = dir WHERE bullets.id = ?", id).Scan(&machine).Error
	return machine, err
}

// AddBullet is Outline.Add on a stored page.
func (tx *Tx) AddBullet(pageID, actor, under string, b models.Bullet) (models.Bullet, error) {
	_, err := tx.UpdateOutline(pageID, func(o *models.Outline) error {
		b = o.Add(actor, under, b)
		return nil
	})
	return b, err
}

// ProjectIn returns the id of the project that a folder is linked as, or "".
func (r Reader) ProjectIn(dir string) (id string, err error) {
	err = r.db.Raw("SELECT COALESCE(MIN(id), '') FROM projects WHERE dir = ? AND dir <> ''", dir).Scan(&id).Error
	return id, err
}
