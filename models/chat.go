package models

import "time"

// ChatIdentity is a person on a chat service.
type ChatIdentity struct {
	Service Service `json:"service"` // ServiceSlack or ServiceDiscord
	// Team is the Slack workspace; a user's id means nothing without it.
	Team     string `json:"team,omitempty"`
	ChatUser string `json:"chat_user"`
	// ChatName is only for show: people can change theirs.
	ChatName string `json:"chat_name,omitempty"`
}

// Key tells the user from every other, in any service.
func (who ChatIdentity) Key() string {
	return string(who.Service) + ":" + who.Team + ":" + who.ChatUser
}

// ChatLink lets a chat identity act as an account.
type ChatLink struct {
	ID string `json:"id"`
	ChatIdentity
	// UserID is nil for the Owner, who has no row among the users.
	UserID    *string   `json:"-"`
	Account   string    `json:"account"` // the name of the user, or of the Owner
	CreatedAt time.Time `json:"created_at"`
}

// ChatCode makes a ChatLink for whoever sends its code, once.
type ChatCode struct {
	Account   string `gorm:"primaryKey"`
	UserID    *string
	Digest    string
	ExpiresAt time.Time
}
