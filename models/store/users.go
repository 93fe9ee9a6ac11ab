package store

import (
	"errors"

	"gorm.io/gorm"

	"bdx/models"
)

// TopicAccess fires when a caller may have lost rights.
const TopicAccess Topic = "access"

// User returns a user, or NotFound.
func (r Reader) User(id string) (models.User, error) {
	return take[models.User](r.db.Where("id = ?", id), "no user has the id %.40q", id)
}

// UserByName returns the user with a name, in any letter case, or NotFound.
func (r Reader) UserByName(name string) (models.User, error) {
	return take[models.User](r.db.Where("name = ?", models.FoldName(name)), "no user is named %.70q", name)
}

// Users returns, by name, the users who have at least a role.
func (r Reader) Users(least models.Role) ([]models.User, error) {
	return find[models.User](r.db.Where("role >= ?", least).Order("name"))
}

// CreateUser stores a new user, or returns Conflict if the name is taken.
func (tx *Tx) CreateUser(u *models.User) error {
	u.ID = models.NewID("us")
	return nameTaken(tx.db.Create(u).Error, u.Name)
}

// SaveUser stores a user's role and password.
func (tx *Tx) SaveUser(u models.User) error {
	tx.Notify(TopicAccess)
	return tx.db.Select("role", "password_hash").Updates(&u).Error
}

// DeleteUser removes a user and their sessions.
func (tx *Tx) DeleteUser(u models.User) error {
	tx.Notify(TopicAccess)
	return tx.db.Delete(&u).Error
}

// Session returns the unexpired session with a digest, or NotFound.
func (r Reader) Session(digest string) (models.Session, error) {
	return take[models.Session](r.unexpired().Where("digest = ?", digest), "no such session")
}

// Sessions returns a user's unexpired sessions, newest first.
func (r Reader) Sessions(userID string) ([]models.Session, error) {
	return find[models.Session](r.unexpired().Where("user_id = ?", userID).Order("created_at DESC"))
}

// CreateSession stores a new session, and forgets the expired ones.
func (tx *Tx) CreateSession(s *models.Session) error {
	s.ID = models.NewID("se")
	return errors.Join(tx.deleteExpired(&models.Session{}), tx.db.Create(s).Error)
}

// DeleteSession ends one of a user's sessions, or returns NotFound.
func (tx *Tx) DeleteSession(userID, id string) error {
	s, err := take[models.Session](tx.db.Where("user_id = ? AND id = ?", userID, id), "you have no session with the id %.40q", id)
	if err != nil {
		return err
	}
	tx.Notify(TopicAccess)
	return tx.db.Delete(&s).Error
}

// DeleteSessions ends a user's sessions, except the one with the id keep.
func (tx *Tx) DeleteSessions(userID, keep string) error {
	tx.Notify(TopicAccess)
	return tx.db.Delete(&models.Session{}, "user_id = ? AND id <> ?", userID, keep).Error
}

func (r Reader) unexpired() *gorm.DB { return r.db.Where("expires_at > ?", models.Now()) }

func (tx *Tx) deleteExpired(model any) error {
	return tx.db.Delete(model, "expires_at <= ?", models.Now()).Error
}

func nameTaken(err error, name string) error {
	if errors.Is(err, gorm.ErrDuplicatedKey) {
		return models.Errorf(models.Conflict, "the name %q is taken", name)
	}
	return err
}
