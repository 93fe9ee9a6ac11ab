package store

import (
	"gorm.io/gorm"

	"bdx/models"
)

// ChatLink returns an identity's link, or NotFound.
func (r Reader) ChatLink(who models.ChatIdentity) (models.ChatLink, error) {
	return take[models.ChatLink](r.identified(who), "the chat user is not linked")
}

func (r Reader) identified(who models.ChatIdentity) *gorm.DB {
	return r.db.Where("service = ? AND team = ? AND chat_user = ?", who.Service, who.Team, who.ChatUser)
}

// ChatLinks returns an account's links, or everyone's for "", newest first.
func (r Reader) ChatLinks(account string) ([]models.ChatLink, error) {
	return find[models.ChatLink](r.db.Where(&models.ChatLink{Account: account}).Order("created_at DESC"))
}

// ChatUser returns the id on a service that an actor linked last, or "".
func (r Reader) ChatUser(actor string, service models.Service) (string, error) {
	links, err := find[models.ChatLink](r.db.Where("account = ? AND service = ?", actor, service).Order("created_at DESC").Limit(1))
	if len(links) == 0 {
		return "", err
	}
	return links[0].ChatUser, nil
}

// SaveChatCode stores a code in place of its account's last one.
func (tx *Tx) SaveChatCode(code models.ChatCode) error {
	return tx.upsert(&code)
}

// RedeemChatCode uses up a code and links who to its account, in place of any
// other. It returns NotFound unless the code is there and has not expired.
func (tx *Tx) RedeemChatCode(digest string, who models.ChatIdentity) (models.ChatLink, error) {
	code, err := take[models.ChatCode](tx.unexpired().Where("digest = ?", digest), "the code is wrong, used or expired; get a new one")
	if err != nil {
		return models.ChatLink{}, err
	}
	link := models.ChatLink{ID: models.NewID("cl"), ChatIdentity: who, UserID: code.UserID, Account: code.Account}
	if err := tx.db.Delete(&code).Error; err != nil {
		return link, err
	}
	if err := tx.identified(who).Delete(&models.ChatLink{}).Error; err != nil {
		return link, err
	}
	return link, tx.db.Create(&link).Error
}

// DeleteChatLink removes a link.
func (tx *Tx) DeleteChatLink(link models.ChatLink) error { return tx.db.Delete(&link).Error }

// DeleteChatLinks removes a user's links.
func (tx *Tx) DeleteChatLinks(userID string) error {
	return tx.db.Delete(&models.ChatLink{}, "user_id = ?", userID).Error
}

// DeleteChatCode withdraws the code that a user has yet to send, if any.
func (tx *Tx) DeleteChatCode(userID string) error {
	return tx.db.Delete(&models.ChatCode{}, "user_id = ?", userID).Error
}
