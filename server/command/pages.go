package command

import (
	"cmp"
	"context"
	"slices"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

const defaultRevisions = 50

// Pages returns the selected pages.
func (s *Service) Pages(ctx context.Context, by models.Caller, q api.PageQuery) (api.Pages, error) {
	if err := by.Require(models.RoleReader); err != nil {
		return api.Pages{}, err
	}
	if q.Name != "" {
		page, err := s.Store.Read(ctx).Page(q.Name)
		return api.Pages{Pages: []models.Page{page}}, err
	}
	pages, err := s.Store.Read(ctx).Pages()
	return api.Pages{Pages: pages}, err
}

// Outline returns the page with a name or id, and its bullets.
func (s *Service) Outline(ctx context.Context, by models.Caller, ref string) (models.Outline, error) {
	if err := by.Require(models.RoleReader); err != nil {
		return models.Outline{}, err
	}
	return s.Store.Read(ctx).Outline(ref)
}

// PageHistory returns a stretch of a page's revisions.
func (s *Service) PageHistory(ctx context.Context, by models.Caller, ref string, at api.Page) (history api.PageHistory, err error) {
	w, windowErr := pageWindow(at, defaultRevisions)
	page, err := s.Store.Read(ctx).Page(ref)
	if err = cmp.Or(by.Require(models.RoleReader), windowErr, err); err == nil {
		history.Offset = w.Offset
		history.Revisions, history.Total, err = s.Store.Read(ctx).PageHistory(page, w)
	}
	return history, err
}

// CreatePage makes an empty page.
func (s *Service) CreatePage(ctx context.Context, by models.Caller, in api.PageInput) (page models.Page, err error) {
	least := models.RoleMember
	if in.Metadata != (models.Metadata{}) {
		least = models.RoleAdmin
	}
	name, err := models.PageName(s.Scrubber.Redact(in.Name))
	if err := cmp.Or(by.Require(least), err, s.checkMetadata(&in.Metadata)); err != nil {
		return page, err
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) (err error) {
		if page, err = tx.CreatePage(by.Name, name, in.Metadata); err != nil {
			return err
		}
		return s.audit(tx, by, "page.create", name, in.Metadata.String())
	})
	return page, err
}

// SetMetadata replaces a page's metadata. Calls that have their plan keep it.
func (s *Service) SetMetadata(ctx context.Context, by models.Caller, ref string, metadata models.Metadata) (page models.Page, err error) {
	if err := cmp.Or(by.Require(models.RoleAdmin), s.checkMetadata(&metadata)); err != nil {
		return page, err
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.UpdateOutline(ref, func(o *models.Outline) error {
			if o.Page.Metadata == metadata {
				return nil
			}
			o.Page.Metadata = metadata
			o.Record(by.Name, "metadata", models.Bullet{Text: metadata.String()})
			return s.audit(tx, by, "page.link", o.Page.Name, metadata.String())
		})
		if err == nil {
			page, err = tx.Page(ref)
		}
		return err
	})
	return page, err
}

func (s *Service) checkMetadata(m *models.Metadata) error {
	if s.Scrubber.Finds(m.String()) {
		return models.Errorf(models.BadRequest, "the metadata must not hold one of bdx's secrets")
	}
	return m.Normalize()
}

// DeletePage deletes a page for good, unless something is still to land on it.
func (s *Service) DeletePage(ctx context.Context, by models.Caller, ref string) (page models.Page, err error) {
	err = s.asAdmin(ctx, by, func(tx *store.Tx) error {
		o, outlineErr := tx.Outline(ref)
		live, err := tx.LiveCalls()
		page = o.Page
		switch {
		case outlineErr != nil || err != nil:
			return cmp.Or(outlineErr, err)
		case page.Name == page.ProjectID:
			return models.Errorf(models.Conflict, "this is the page of project %s, which always has one", page.ProjectID)
		case slices.ContainsFunc(live, func(c models.Call) bool { return c.PageID == page.ID }):
			return models.Errorf(models.Conflict, "a tool call is at work on the page; wait for it or cancel it")
		case slices.ContainsFunc(o.Bullets, func(b models.Bullet) bool { return b.ClosingFor != "" }):
			return models.Errorf(models.Conflict, "an issue on the page is being closed; try again in a moment")
		}
		return cmp.Or(tx.DeletePage(page.ID), s.audit(tx, by, "page.delete", page.Name, ""))
	})
	return page, err
}

// EditPage changes one bullet. Ticking an issue closes it, and so passes the
// same policy as asking an agent to.
func (s *Service) EditPage(ctx context.Context, by models.Caller, ref string, e models.Edit) (edited api.Edited, err error) {
	e.Text = s.Scrubber.Redact(e.Text)
	if err := cmp.Or(by.Require(models.RoleMember), e.Normalize()); err != nil {
		return edited, err
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.UpdateOutline(ref, func(o *models.Outline) error {
			b, err := o.Apply(by.Name, e)
			edited = api.Edited{Bullet: b, Conflict: b.ID != e.Bullet}
			if err != nil || e.Op != models.EditTick || b.Kind != models.IssueBullet || len(o.Revisions) == 0 {
				return err
			}
			if host := b.Props.Code.Host; host != "" && !s.hostConnected(host) {
				return models.HostAbsent(host)
			}
			projectID, err := tx.ProjectIn(b.Props.Code.Folder())
			closing := models.Request{Operation: models.OpDiscuss, Intent: models.IntentClose}
			return cmp.Or(err, tx.CheckPolicy(projectID, closing), s.audit(tx, by, "issue.close", b.Props.Code.ID, "on page "+o.Page.Name))
		})
		return err
	})
	return edited, err
}
