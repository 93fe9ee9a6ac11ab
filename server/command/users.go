package command

import (
	"cmp"
	"context"
	"errors"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

// Users lists the people, and the invitations not yet accepted.
func (s *Service) Users(ctx context.Context, by models.Caller) (api.Users, error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return api.Users{}, err
	}
	r := s.Store.Read(ctx)
	users, usersErr := r.Users(models.RoleMember)
	invitations, err := r.Invitations()
	list := api.Users{Users: make([]api.User, len(users)), Invitations: make([]api.Link, len(invitations))}
	for i, user := range users {
		list.Users[i] = showUser(user)
	}
	for i, link := range invitations {
		list.Invitations[i] = showLink(link, "")
	}
	return list, cmp.Or(usersErr, err)
}

// SetRole makes a user a member or an admin. The last admin stays one.
func (s *Service) SetRole(ctx context.Context, by models.Caller, name, role string) (shown api.User, err error) {
	err = s.asAdmin(ctx, by, func(tx *store.Tx) error {
		granted, roleErr := models.ParseUserRole(role)
		user, err := tx.UserByName(name)
		shown = showUser(user)
		if err := cmp.Or(roleErr, err); err != nil || user.Role == granted {
			return err
		}
		if err := stepDown(tx, user); err != nil {
			return err
		}
		user.Role = granted
		shown = showUser(user)
		return errors.Join(tx.SaveUser(user), s.audit(tx, by, "user.role", user.Name, shown.Role))
	})
	return shown, err
}

// RemoveUser deletes an account and ends its sessions. The last admin stays.
func (s *Service) RemoveUser(ctx context.Context, by models.Caller, name string) error {
	return s.asAdmin(ctx, by, func(tx *store.Tx) error {
		user, err := tx.UserByName(name)
		if err != nil {
			return err
		}
		if err := stepDown(tx, user); err != nil {
			return err
		}
		return errors.Join(tx.DeleteUser(user), s.audit(tx, by, "user.remove", user.Name, ""))
	})
}

// stepDown readies a user to leave their role: it refuses the last admin, and
// withdraws the links made by or for the user.
func stepDown(tx *store.Tx, user models.User) error {
	admins, err := tx.Users(models.RoleAdmin)
	if err != nil {
		return err
	}
	if user.Role == models.RoleAdmin && len(admins) == 1 {
		return models.Errorf(models.Conflict, "%s is the last admin; make someone else an admin first", user.Name)
	}
	return errors.Join(withdrawLinks(tx, models.SignInLink{CreatedBy: user.Name}), withdrawLinks(tx, models.SignInLink{UserID: user.ID}))
}

func (s *Service) createUser(tx *store.Tx, user *models.User, invitedBy string) error {
	if err := s.checkName(user.Name); err != nil {
		return err
	}
	if err := tx.CreateUser(user); err != nil {
		return err
	}
	if user.Role == models.RoleAdmin {
		if err := withdrawLinks(tx, models.SignInLink{Purpose: models.LinkSetup}); err != nil {
			return err
		}
	}
	return s.audit(tx, user.Caller(), "user.join", user.Name, "as "+user.Role.String()+", invited by "+invitedBy)
}

// checkName refuses a name that a user or token cannot have.
func (s *Service) checkName(name string) error {
	if s.Scrubber.Finds(name) {
		return models.Errorf(models.BadRequest, "name must not hold one of bdx's secrets")
	}
	return models.CheckName(name)
}

// access says how callers are let in.
func (s *Service) access(r store.Reader) (api.Access, error) {
	users, usersErr := r.Users(models.RoleMember)
	tokens, err := r.APITokens()
	access := api.Access{
		Mode: "accounts", Users: len(users), Tokens: len(tokens), SecureCookies: s.Secure(),
		Issuer: s.Config.CFAccess.Issuer, ServiceTokens: len(s.Config.CFAccess.AllowedServiceTokenIDs),
	}
	if access.Issuer != "" {
		access.Mode = "cloudflare"
	}
	return access, cmp.Or(usersErr, err)
}

func showUser(u models.User) api.User {
	return api.User{Name: u.Name, Role: u.Role.String(), CreatedAt: u.CreatedAt}
}
