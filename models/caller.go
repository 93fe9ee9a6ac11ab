package models

// Role is how much a caller may do. Each role includes the ones before it.
type Role int

// The roles, in rising order of trust. The values are stored.
const (
	RoleReader Role = 1 // reads the catalog and missions
	RoleMember Role = 2 // also dispatches, follows up and cancels
	RoleAdmin  Role = 3 // also runs the console
)

func (r Role) String() string {
	return map[Role]string{RoleReader: "reader", RoleMember: "member", RoleAdmin: "admin"}[r]
}

// ParseUserRole returns the named role if a person can have it, or BadRequest.
func ParseUserRole(name string) (Role, error) {
	for _, role := range []Role{RoleMember, RoleAdmin} {
		if FoldName(name) == role.String() {
			return role, nil
		}
	}
	return 0, Errorf(BadRequest, "role must be member or admin")
}

// Caller is whoever asks for something, through any interface.
type Caller struct {
	Name string
	Role Role
	// UserID is set for a person, and SessionID for one in a browser.
	UserID, SessionID string
}

// Owner is the caller who holds admin.token.
var Owner = Caller{Name: "admin", Role: RoleAdmin}

// Operator is the caller behind a signal, cancel or terminate sent straight to
// Temporal. Holding Temporal's token makes it an admin.
var Operator = Caller{Name: "a Temporal operator", Role: RoleAdmin}

// Require refuses a caller whose role is below least.
func (c Caller) Require(least Role) error {
	switch {
	case c.Role >= least:
		return nil
	case least == RoleAdmin:
		return Errorf(Forbidden, "only an admin may do this")
	default:
		return Errorf(Forbidden, "this caller may only read")
	}
}
