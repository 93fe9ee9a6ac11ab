package command

import (
	"context"
	"errors"
	"strings"
	"time"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
	"bdx/server/auth"
)

// SessionLife is how long a sign-in lasts.
const SessionLife = 30 * 24 * time.Hour

const maxBrowser = 200

// Visitor is someone who has yet to sign in.
type Visitor struct{ Address, Browser string }

// SignedIn is a new session. Secret goes into the visitor's cookie.
type SignedIn struct {
	Account api.Account
	Secret  string
}

var errWrongPassword = models.Errorf(models.Unauthorized, "the name or the password is wrong")

// Secure reports whether people reach bdx over https.
func (s *Service) Secure() bool { return strings.HasPrefix(s.Origin, "https:") }

// SignIn starts a session. It treats an unknown name exactly as it does a wrong password.
func (s *Service) SignIn(ctx context.Context, v Visitor, in api.SignIn) (out SignedIn, err error) {
	if err := s.throttle.Address(v.Address); err != nil {
		return out, err
	}
	err = s.withPassword(ctx, in.Name, in.Password, func(tx *store.Tx, user models.User) (err error) {
		out, err = s.startSession(tx, v, user, "password")
		return err
	})
	return out, err
}

// Account describes the caller.
func (s *Service) Account(ctx context.Context, by models.Caller) (api.Account, error) {
	sessions, err := s.Store.Read(ctx).Sessions(by.UserID)
	return api.Account{Name: by.Name, Role: by.Role.String(), SessionID: by.SessionID, Sessions: sessions}, err
}

// EndSession signs out one of the caller's own sessions.
func (s *Service) EndSession(ctx context.Context, by models.Caller, id string) error {
	if err := requireSession(by); err != nil {
		return err
	}
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.DeleteSession(by.UserID, id); err != nil {
			return err
		}
		return s.audit(tx, by, "session.end", id, "")
	})
}

// ChangePassword sets the caller's password, and signs out their other sessions.
func (s *Service) ChangePassword(ctx context.Context, by models.Caller, in api.PasswordChange) error {
	if err := requireSession(by); err != nil {
		return err
	}
	hash, err := auth.HashPassword(ctx, in.Password)
	if err != nil {
		return err
	}
	err = s.withPassword(ctx, by.Name, in.Current, func(tx *store.Tx, user models.User) error {
		return s.setPassword(tx, user, hash, by.SessionID)
	})
	if errors.Is(err, errWrongPassword) {
		return models.Errorf(models.BadRequest, "the current password is wrong")
	}
	return err
}

// withPassword runs write if password is the named user's, and still is by then.
func (s *Service) withPassword(ctx context.Context, name, password string, write func(*store.Tx, models.User) error) error {
	name = models.FoldName(name)
	if err := s.throttle.Account(name); err != nil {
		return err
	}
	checked, err := s.Store.Read(ctx).UserByName(name)
	if err != nil && models.CodeOf(err) != models.NotFound {
		return err
	}
	switch matches, err := auth.PasswordMatches(ctx, password, checked.PasswordHash); {
	case err != nil:
		return err
	case !matches:
		return errWrongPassword
	}
	s.throttle.Forgive(name)
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		user, err := tx.User(checked.ID)
		if err != nil {
			return err
		}
		if user.PasswordHash != checked.PasswordHash {
			return errWrongPassword
		}
		return write(tx, user)
	})
}

// setPassword also ends the user's sign-in links, their unused chat code, and
// their sessions but for one.
func (s *Service) setPassword(tx *store.Tx, user models.User, hash, keepSession string) error {
	user.PasswordHash = hash
	return errors.Join(
		tx.SaveUser(user),
		tx.DeleteSessions(user.ID, keepSession),
		tx.DeleteChatCode(user.ID),
		withdrawLinks(tx, models.SignInLink{UserID: user.ID}),
		s.audit(tx, user.Caller(), "user.password", user.Name, ""),
	)
}

func (s *Service) startSession(tx *store.Tx, v Visitor, user models.User, how string) (SignedIn, error) {
	secret, digest := auth.NewSecret("")
	session := models.Session{
		Digest: digest, UserID: user.ID, ExpiresAt: models.Now().Add(SessionLife),
		Address: v.Address, Browser: s.Scrubber.Clean(v.Browser, maxBrowser),
	}
	if err := tx.CreateSession(&session); err != nil {
		return SignedIn{}, err
	}
	account := api.Account{Name: user.Name, Role: user.Role.String(), SessionID: session.ID}
	return SignedIn{Account: account, Secret: secret}, s.audit(tx, user.Caller(), "session.start", session.ID, "by "+how+" from "+v.Address)
}

func requireSession(by models.Caller) error {
	if by.SessionID == "" {
		return models.Errorf(models.Forbidden, "only a person who has signed in may do this")
	}
	return nil
}
