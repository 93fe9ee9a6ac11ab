package store

import (
	"errors"

	"gorm.io/gorm"

	"bdx/models"
)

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

// IssuesForPage returns the ids, titles and statuses of the project's issues
// that a sweep looks at: those on the page, and then the most urgent of the open
// ones that are not.
func (r Reader) IssuesForPage(pageID string, p models.Project, limit int) ([]models.Issue, error) {
	const onPage = "(SELECT issue_id FROM bullets WHERE page_id = ? AND issue_host = '' AND issue_dir = ?)"
	issues := func() *gorm.DB { return r.db.Select("id, title, status").Where("project_id = ?", p.ID) }
	on, onErr := find[models.Issue](issues().Where("id IN "+onPage, pageID, p.Dir))
	off, err := find[models.Issue](issues().Where("status = ? AND id NOT IN "+onPage, models.IssueOpen, pageID, p.Dir).
		Order("priority, created_at, id").Limit(limit))
	return append(on, off...), errors.Join(onErr, err)
}

// TickedBullets returns the ids of the bullets whose issues wait to be closed.
func (r Reader) TickedBullets() (ids []string, err error) {
	err = r.db.Model(&models.Bullet{}).Where("closing_for <> ''").Pluck("id", &ids).Error
	return ids, err
}

// BulletMachine returns the machine that has the ledger of a bullet's issue, or "".
func (r Reader) BulletMachine(id string) (machine string, err error) {
	err = r.db.Raw("SELECT COALESCE(MIN(machine), '') FROM projects JOIN bullets ON issue_dir = dir AND issue_host = '' WHERE bullets.id = ?", id).Scan(&machine).Error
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
func (r Reader) ProjectIn(f models.Folder) (id string, err error) {
	if f.Host != "" {
		return "", nil
	}
	err = r.db.Raw("SELECT COALESCE(MIN(id), '') FROM projects WHERE dir = ? AND dir <> ''", f.Path).Scan(&id).Error
	return id, err
}
