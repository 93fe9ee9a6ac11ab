package api

import (
	"time"

	"bdx/models"
)

// Done answers a command that has nothing else to report.
type Done struct {
	OK bool `json:"ok"`
}

// SignIn is the body that signs in with a password.
type SignIn struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

// LinkSecret is the body that asks what a sign-in link is for.
type LinkSecret struct {
	Secret string `json:"secret"`
}

// Redemption is the body that uses up a sign-in link. A link that makes an
// account needs Name and Password, and one that resets a password, Password.
type Redemption struct {
	Secret   string `json:"secret"`
	Name     string `json:"name,omitempty"`
	Password string `json:"password,omitempty"`
}

// PasswordChange is the body that changes one's own password.
type PasswordChange struct {
	Current  string `json:"current"`
	Password string `json:"password"`
}

// Account describes the caller. Only a person has sessions.
type Account struct {
	Name      string           `json:"name"`
	Role      string           `json:"role" enum:"reader,member,admin"`
	SessionID string           `json:"session_id,omitempty"`
	Sessions  []models.Session `json:"sessions,omitempty"`
}

// User is a person's account.
type User struct {
	Name      string    `json:"name"`
	Role      string    `json:"role" enum:"member,admin"`
	CreatedAt time.Time `json:"created_at"`
}

// Users lists the people, and the invitations not yet accepted.
type Users struct {
	Users       []User `json:"users"`
	Invitations []Link `json:"invitations"`
}

// RoleInput is the body that invites someone, or changes their role.
type RoleInput struct {
	Role string `json:"role" enum:"member,admin"`
}

// LinkInput is the body that asks for a user's sign-in link. Without a name it
// means the only admin or, before there is one, the first.
type LinkInput struct {
	Name string `json:"name,omitempty"`
}

// Link is a sign-in link. Its URL is shown only when it is made.
type Link struct {
	ID        string             `json:"id"`
	URL       string             `json:"url,omitempty"`
	Purpose   models.LinkPurpose `json:"purpose" enum:"setup,invite,reset,enter"`
	Name      string             `json:"name,omitempty"`
	Role      string             `json:"role" enum:"member,admin"`
	CreatedBy string             `json:"created_by"`
	ExpiresAt time.Time          `json:"expires_at"`
}

// TokenInput is the body that mints an API token.
type TokenInput struct {
	Name  string       `json:"name"`
	Scope models.Scope `json:"scope" enum:"read,dispatch,admin"`
}

// NewToken is a token just minted, with the only sight of its secret.
type NewToken struct {
	Token  models.APIToken `json:"token"`
	Secret string          `json:"secret"`
}

// Tokens lists the API tokens.
type Tokens struct {
	Tokens []models.APIToken `json:"tokens"`
}

// AuditLog is a page of the audit log, newest first.
type AuditLog struct {
	Entries []models.AuditEntry `json:"entries"`
	Total   int                 `json:"total"`
	Offset  int                 `json:"offset"`
}

// Access says how callers are let in. Mode is "cloudflare" when Cloudflare
// Access stands in front of the accounts.
type Access struct {
	Mode          string `json:"mode" enum:"accounts,cloudflare"`
	Users         int    `json:"users"`
	Tokens        int    `json:"tokens"`
	SecureCookies bool   `json:"secure_cookies"`
	Issuer        string `json:"issuer,omitempty"`
	ServiceTokens int    `json:"service_tokens"`
}
