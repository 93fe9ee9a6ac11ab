package command

import (
	"context"
	"errors"
	"time"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
	"bdx/server/auth"
)

// How long a link can be used.
const (
	LinkLife       = 15 * time.Minute
	InvitationLife = 72 * time.Hour
)

// Invite returns a link that makes an account with the named role.
func (s *Service) Invite(ctx context.Context, by models.Caller, role string) (link api.Link, err error) {
	err = s.asAdmin(ctx, by, func(tx *store.Tx) error {
		granted, err := models.ParseUserRole(role)
		if err == nil {
			link, err = s.makeLink(tx, by, models.LinkInvite, models.User{Role: granted})
		}
		return err
	})
	return link, err
}

// WithdrawInvitation makes an invitation's link useless.
func (s *Service) WithdrawInvitation(ctx context.Context, by models.Caller, id string) error {
	return s.asAdmin(ctx, by, func(tx *store.Tx) error {
		missing := models.Errorf(models.NotFound, "no invitation has the id %.40q", id)
		if id == "" {
			return missing
		}
		switch n, err := tx.DeleteSignInLinks(models.SignInLink{ID: id, Purpose: models.LinkInvite}); {
		case err != nil:
			return err
		case n == 0:
			return missing
		}
		return s.audit(tx, by, "link.withdraw", id, "")
	})
}

// SignInLink returns a link on which the named user sets a new password. No
// name means the only admin or, while there is none, the first admin's set-up.
func (s *Service) SignInLink(ctx context.Context, by models.Caller, name string) (link api.Link, err error) {
	err = s.asAdmin(ctx, by, func(tx *store.Tx) error {
		admins, err := tx.Users(models.RoleAdmin)
		purpose, user := models.LinkReset, models.User{Role: models.RoleAdmin}
		switch {
		case err != nil:
		case name != "":
			user, err = tx.UserByName(name)
		case len(admins) == 0:
			purpose = models.LinkSetup
		case len(admins) == 1:
			user = admins[0]
		default:
			err = models.Errorf(models.BadRequest, "there are %d admins, so name the user, such as %s", len(admins), admins[0].Name)
		}
		if err == nil {
			link, err = s.makeLink(tx, by, purpose, user)
		}
		return err
	})
	return link, err
}

// DemoLink returns a link that signs straight in as the admin "demo", whom it
// creates, with no password, if need be.
func (s *Service) DemoLink(ctx context.Context) (link api.Link, err error) {
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		user, err := tx.UserByName("demo")
		if models.CodeOf(err) == models.NotFound {
			user = models.User{Name: "demo", Role: models.RoleAdmin}
			err = s.createUser(tx, &user, models.Owner.Name)
		}
		if err == nil {
			link, err = s.makeLink(tx, models.Owner, models.LinkEnter, user)
		}
		return err
	})
	return link, err
}

// InspectLink says what the link with a secret is for, without using it up.
func (s *Service) InspectLink(ctx context.Context, v Visitor, secret string) (api.Link, error) {
	if err := s.throttle.Address(v.Address); err != nil {
		return api.Link{}, err
	}
	r := s.Store.Read(ctx)
	link, err := r.SignInLink(auth.Digest(secret))
	var user models.User
	if err == nil && link.UserID != "" {
		user, err = r.User(link.UserID)
	}
	return showLink(link, user.Name), err
}

// RedeemLink does what a link is for, and starts a session. A link that is
// refused for a bad name or password can be tried again.
func (s *Service) RedeemLink(ctx context.Context, v Visitor, in api.Redemption) (out SignedIn, err error) {
	seen, err := s.InspectLink(ctx, v, in.Secret)
	var hash string
	if err == nil && seen.Purpose != models.LinkEnter {
		hash, err = auth.HashPassword(ctx, in.Password)
	}
	if err != nil {
		return out, err
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		link, err := tx.SignInLink(auth.Digest(in.Secret))
		if err != nil {
			return err
		}
		user := models.User{Name: models.FoldName(in.Name), Role: link.Role, PasswordHash: hash}
		if link.UserID == "" {
			err = s.createUser(tx, &user, link.CreatedBy)
		} else if user, err = tx.User(link.UserID); err == nil && link.Purpose == models.LinkReset {
			// A reset takes the account back, from whoever may have linked to it too.
			err = errors.Join(s.setPassword(tx, user, hash, ""), tx.DeleteChatLinks(user.ID))
		}
		if err != nil {
			return err
		}
		out, err = s.startSession(tx, v, user, "link")
		return errors.Join(err, withdrawLinks(tx, models.SignInLink{ID: link.ID}))
	})
	if err == nil {
		s.throttle.Forgive(out.Account.Name)
	}
	return out, err
}

// makeLink stores a link for a user, or for one to be. Unless it is an
// invitation, it replaces the one before it.
func (s *Service) makeLink(tx *store.Tx, by models.Caller, purpose models.LinkPurpose, user models.User) (api.Link, error) {
	life := InvitationLife
	if purpose != models.LinkInvite {
		life = LinkLife
		if err := withdrawLinks(tx, models.SignInLink{Purpose: purpose, UserID: user.ID}); err != nil {
			return api.Link{}, err
		}
	}
	secret, digest := auth.NewSecret("")
	link := models.SignInLink{Digest: digest, Purpose: purpose, Role: user.Role, UserID: user.ID, CreatedBy: by.Name, ExpiresAt: models.Now().Add(life)}
	if err := tx.CreateSignInLink(&link); err != nil {
		return api.Link{}, err
	}
	shown := showLink(link, user.Name)
	// A browser keeps the fragment to itself, so it is in no request line or log.
	shown.URL = s.Origin + "/welcome#" + secret
	detail := "as " + shown.Role
	if user.Name != "" {
		detail = "for " + user.Name
	}
	return shown, s.audit(tx, by, "link."+string(purpose), link.ID, detail)
}

func withdrawLinks(tx *store.Tx, like models.SignInLink) error {
	_, err := tx.DeleteSignInLinks(like)
	return err
}

func showLink(l models.SignInLink, name string) api.Link {
	return api.Link{ID: l.ID, Purpose: l.Purpose, Name: name, Role: l.Role.String(), CreatedBy: l.CreatedBy, ExpiresAt: l.ExpiresAt}
}
