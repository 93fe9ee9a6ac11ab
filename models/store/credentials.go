package store

import (
	"errors"

	"bdx/models"
)

// APIToken returns the token with a digest, or NotFound.
func (r Reader) APIToken(digest string) (models.APIToken, error) {
	return take[models.APIToken](r.db.Where("digest = ?", digest), "no such token")
}

// APITokens returns every token, by name.
func (r Reader) APITokens() ([]models.APIToken, error) {
	return find[models.APIToken](r.db.Order("name"))
}

// CreateAPIToken stores a new token, or returns Conflict if the name is taken.
func (tx *Tx) CreateAPIToken(t *models.APIToken) error {
	t.ID = models.NewID("tk")
	return nameTaken(tx.db.Create(t).Error, t.Name)
}

// DeleteAPIToken removes and returns the token with a name, or returns NotFound.
func (tx *Tx) DeleteAPIToken(name string) (models.APIToken, error) {
	t, err := take[models.APIToken](tx.db.Where("name = ?", models.FoldName(name)), "no token is named %.70q", name)
	if err != nil {
		return t, err
	}
	tx.Notify(TopicAccess)
	return t, tx.db.Delete(&t).Error
}

// SignInLink returns the unexpired link with a digest, or NotFound.
func (r Reader) SignInLink(digest string) (models.SignInLink, error) {
	return take[models.SignInLink](r.unexpired().Where("digest = ?", digest),
		"this link has expired or was already used; ask an admin for another, or run `bdx signin` on the server")
}

// Invitations returns the invitations that can still be accepted, oldest first.
func (r Reader) Invitations() ([]models.SignInLink, error) {
	return find[models.SignInLink](r.unexpired().Where("purpose = ?", models.LinkInvite).Order("created_at"))
}

// CreateSignInLink stores a new link, and forgets the expired ones.
func (tx *Tx) CreateSignInLink(l *models.SignInLink) error {
	l.ID = models.NewID("ln")
	return errors.Join(tx.deleteExpired(&models.SignInLink{}), tx.db.Create(l).Error)
}

// DeleteSignInLinks removes the links that match every set field of like, and
// says how many there were. It refuses a like with none set.
func (tx *Tx) DeleteSignInLinks(like models.SignInLink) (int, error) {
	result := tx.db.Where(&like).Delete(&models.SignInLink{})
	return int(result.RowsAffected), result.Error
}
