package models

import (
	"regexp"
	"strings"
	"time"
)

// User is a person's account.
type User struct {
	ID           string
	Name         string
	Role         Role
	PasswordHash string // empty if only a link can sign the user in
	CreatedAt    time.Time
}

// Caller returns the user as a caller, with the rights of this moment.
func (u User) Caller() Caller { return Caller{Name: u.Name, Role: u.Role, UserID: u.ID} }

// Session is a signed-in browser.
type Session struct {
	ID        string    `json:"id"`
	Digest    string    `json:"-"`
	UserID    string    `json:"-"`
	Address   string    `json:"address"`
	Browser   string    `json:"browser"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Scope is how much an API token may do.
type Scope string

// The scopes.
const (
	ScopeRead     Scope = "read"
	ScopeDispatch Scope = "dispatch"
	ScopeAdmin    Scope = "admin"
)

// Role returns the role that the scope grants, or 0 for an unknown scope.
func (s Scope) Role() Role {
	return map[Scope]Role{ScopeRead: RoleReader, ScopeDispatch: RoleMember, ScopeAdmin: RoleAdmin}[s]
}

// APIToken is a named bearer token.
type APIToken struct {
	ID        string    `json:"id"`
	Digest    string    `json:"-"`
	Name      string    `json:"name"`
	Scope     Scope     `json:"scope" enum:"read,dispatch,admin"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
}

// Caller returns the token as a caller. No user's name has a colon.
func (t APIToken) Caller() Caller { return Caller{Name: "token:" + t.Name, Role: t.Scope.Role()} }

// LinkPurpose is what opening a sign-in link does.
type LinkPurpose string

// The purposes. Each ends with the visitor signed in.
const (
	LinkSetup  LinkPurpose = "setup"  // makes the first admin's account
	LinkInvite LinkPurpose = "invite" // makes an account with the link's role
	LinkReset  LinkPurpose = "reset"  // sets a user's password
	LinkEnter  LinkPurpose = "enter"  // asks for nothing
)

// SignInLink lets in whoever holds its secret, once.
type SignInLink struct {
	ID        string
	Digest    string
	Purpose   LinkPurpose
	Role      Role
	UserID    string // empty if the link makes an account
	CreatedBy string
	CreatedAt time.Time
	ExpiresAt time.Time
}

// AuditEntry records that someone did something.
type AuditEntry struct {
	ID        string    `json:"id"`
	Actor     string    `json:"actor"`
	Action    string    `json:"action"`
	Target    string    `json:"target,omitempty"`
	Detail    string    `json:"detail,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// Having no space, colon or look-alike letter, a name cannot pass for that of
// another kind of caller.
var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._@+-]{0,63}$`)

// FoldName returns the name of a user or token as it is stored.
func FoldName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// CheckName refuses a folded name that a user or token cannot have.
func CheckName(name string) error {
	switch {
	case !namePattern.MatchString(name):
		return Errorf(BadRequest, "name must be 1 to 64 letters (a to z), digits or . _ @ + -, and start with a letter or digit")
	case name == Owner.Name || name == "bdx" || name == "autopilot":
		return Errorf(BadRequest, "the name %q is reserved; choose another", name)
	}
	return nil
}
