package store

import (
	"errors"
	"strings"

	"gorm.io/gorm"

	"bdx/models"
)

const (
	// TopicPages fires when a page is made or deleted, or its metadata changes.
	TopicPages Topic = "pages"
	// TopicTicked fires when someone ticks an issue's bullet.
	TopicTicked Topic = "ticked"
)

// keptRevisions is how much of a page's history is kept.
const keptRevisions = 10_000

// PageTopic fires when the page or its bullets change.
func PageTopic(id string) Topic { return Topic("page:" + id) }

func (r Reader) pages() *gorm.DB {
	return r.db.Table("pages").Select(`pages.*,
		COALESCE((SELECT MIN(id) FROM projects WHERE dir = fs_path AND dir <> '' AND fs_host = ''), '') AS project_id`)
}

// Page returns the page with an id or a typed name, or NotFound.
func (r Reader) Page(ref string) (models.Page, error) {
	name, _ := models.PageName(ref) // a bad name matches nothing
	return take[models.Page](r.pages().Where("id = ? OR name = ?", ref, name), "no page has the name or id %.80q", ref)
}

// Pages returns every page, by name.
func (r Reader) Pages() ([]models.Page, error) { return find[models.Page](r.pages().Order("name")) }

// Outline returns a page with its bullets, or NotFound.
func (r Reader) Outline(ref string) (o models.Outline, err error) {
	if o.Page, err = r.Page(ref); err == nil {
		o.Bullets, err = find[models.Bullet](r.db.Where("page_id = ?", o.Page.ID).Order("place"))
	}
	return o, err
}

// Bullet returns a bullet of any page, or NotFound.
func (r Reader) Bullet(id string) (models.Bullet, error) {
	return take[models.Bullet](r.db.Where("id = ?", id), "no bullet has the id %.40q", id)
}

// PageHistory returns a stretch of a page's revisions, newest first, and how many are kept.
func (r Reader) PageHistory(p models.Page, w models.Window) ([]models.PageRevision, int, error) {
	revisions, err := find[models.PageRevision](r.db.Where("page_id = ?", p.ID).Order("version DESC").Offset(w.Offset).Limit(w.Limit))
	return revisions, min(p.Version, keptRevisions), err
}

// CreatePage stores an empty page. It returns Conflict if the name is taken.
func (tx *Tx) CreatePage(actor, name string, metadata models.Metadata) (models.Page, error) {
	pages, err := count(tx.db.Table("pages"))
	if err != nil {
		return models.Page{}, err
	}
	if pages >= models.MaxPages {
		return models.Page{}, models.Errorf(models.BadRequest, "there are %d pages, which is the limit; delete some", models.MaxPages)
	}
	err = tx.db.Create(&models.Page{ID: models.NewID("pg"), Name: name, Metadata: metadata}).Error
	if errors.Is(err, gorm.ErrDuplicatedKey) {
		err = models.Errorf(models.Conflict, "there is already a page named %s", name)
	}
	if err != nil {
		return models.Page{}, err
	}
	tx.Notify(TopicPages)
	o, err := tx.UpdateOutline(name, func(o *models.Outline) error {
		o.Record(actor, "create", models.Bullet{Text: strings.TrimSpace(name + " " + metadata.String())})
		return nil
	})
	return o.Page, err
}

// DeletePage deletes a page with its bullets and history.
func (tx *Tx) DeletePage(id string) error {
	tx.Notify(TopicPages, PageTopic(id))
	return tx.db.Exec("DELETE FROM pages WHERE id = ?", id).Error
}

// UpdateOutline loads a page, lets change alter it, saves the rows that differ
// and returns the result. Every change to a page goes through here.
func (tx *Tx) UpdateOutline(ref string, change func(*models.Outline) error) (models.Outline, error) {
	o, err := tx.Outline(ref)
	if err != nil {
		return o, err
	}
	metadata, before := o.Page.Metadata, make(map[string]models.Bullet, len(o.Bullets))
	for _, b := range o.Bullets {
		before[b.ID] = b
	}
	if err := change(&o); err != nil || len(o.Revisions) == 0 {
		return o, err
	}
	tx.Notify(PageTopic(o.Page.ID))
	if o.Page.Metadata != metadata {
		tx.Notify(TopicPages)
	}
	if err := tx.saveBullets(before, o.Bullets); err != nil {
		return o, err
	}
	return o, errors.Join(
		tx.db.Save(&o.Page).Error,
		tx.db.CreateInBatches(o.Revisions, rowsPerStatement).Error,
		tx.db.Exec("DELETE FROM page_revisions WHERE page_id = ? AND version <= ?", o.Page.ID, o.Page.Version-keptRevisions).Error,
	)
}

func (tx *Tx) saveBullets(before map[string]models.Bullet, after []models.Bullet) (err error) {
	for _, b := range after {
		old, existed := before[b.ID]
		delete(before, b.ID)
		switch {
		case !existed:
			err = tx.db.Create(&b).Error
		case b != old:
			err = tx.db.Save(&b).Error
		}
		if errors.Is(err, gorm.ErrDuplicatedKey) {
			return models.Errorf(models.Conflict, "bullet %s is on another page", b.ID)
		}
		if err != nil {
			return err
		}
		if b.ClosingFor != old.ClosingFor {
			tx.Notify(TopicTicked)
		}
	}
	for id := range before {
		err = errors.Join(err, tx.db.Exec("DELETE FROM bullets WHERE id = ?", id).Error)
	}
	return err
}
