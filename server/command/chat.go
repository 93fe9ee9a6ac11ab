package command

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"
	"unicode"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
	"bdx/server/auth"
)

const (
	chatCodeLife = 10 * time.Minute
	maxChatName  = 80
)

// Once calls handle unless the delivery has been handled, in which case it
// returns store.ErrRepeated. A command run under handle's context commits the
// memory of the delivery together with its effect.
func (s *Service) Once(ctx context.Context, delivery string, handle func(context.Context) error) error {
	return s.Store.Once(ctx, delivery, handle)
}

// Received reports whether Once is known to have handled the delivery.
func (s *Service) Received(ctx context.Context, delivery string) bool {
	seen, err := s.Store.Read(ctx).Received(delivery)
	return seen && err == nil
}

// Inbound says, to an admin, how outside services can reach bdx.
func (s *Service) Inbound(by models.Caller) (api.Inbound, error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return api.Inbound{}, err
	}
	return s.InboundStatus(), nil
}

// InboundChanged wakes the pages that show what Inbound returns.
func (s *Service) InboundChanged(ctx context.Context) {
	_ = s.Store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error { // at worst a page stays as it is
		tx.Notify(store.TopicChannels)
		return nil
	})
}

// NewChatCode returns a code that links one chat user to the caller's account,
// and withdraws the caller's last.
func (s *Service) NewChatCode(ctx context.Context, by models.Caller) (api.ChatCode, error) {
	random := rand.Text() // five bits a character
	out := api.ChatCode{Code: random[:4] + "-" + random[4:8] + "-" + random[8:12], Account: by.Name, ExpiresAt: models.Now().Add(chatCodeLife)}
	code := models.ChatCode{Account: by.Name, Digest: chatCodeDigest(out.Code), ExpiresAt: out.ExpiresAt}
	if by.UserID != "" {
		code.UserID = &by.UserID
	} else if by != models.Owner {
		return api.ChatCode{}, models.Errorf(models.Forbidden, "an API token cannot be linked to chat; get a code from your account page")
	}
	return out, s.Store.Write(ctx, func(tx *store.Tx) error { return tx.SaveChatCode(code) })
}

// chatCodeDigest ignores case and punctuation, and reads 0, 1 and 8, which no
// code holds, as the letters that they look like.
func chatCodeDigest(code string) string {
	plain := strings.Join(strings.FieldsFunc(code, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
	return auth.Digest(strings.NewReplacer("0", "O", "1", "I", "8", "B").Replace(strings.ToUpper(plain)))
}

// LinkChat links who to the account that made the code, and returns that
// account. Guesses are limited as those of a password are.
func (s *Service) LinkChat(ctx context.Context, who models.ChatIdentity, code string) (by models.Caller, err error) {
	if who.ChatUser == "" {
		return by, models.Errorf(models.BadRequest, "the message names no user")
	}
	if err := s.throttle.Account(who.Key()); err != nil {
		return by, err
	}
	who.ChatName = s.Scrubber.Clean(who.ChatName, maxChatName)
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		link, err := tx.RedeemChatCode(chatCodeDigest(code), who)
		if err != nil {
			return err
		}
		if by, err = linkedCaller(tx.Reader, link); err != nil {
			return err
		}
		return s.audit(tx, by, "chat.link", link.ID, who.Key())
	})
	return by, err
}

// ChatCaller returns the account that who has linked, with the rights it has
// now, or Unauthorized.
func (s *Service) ChatCaller(ctx context.Context, who models.ChatIdentity) (models.Caller, error) {
	r := s.Store.Read(ctx)
	link, err := r.ChatLink(who)
	if models.CodeOf(err) == models.NotFound {
		err = models.Errorf(models.Unauthorized, "%v", err)
	}
	if err != nil {
		return models.Caller{}, err
	}
	return linkedCaller(r, link)
}

func linkedCaller(r store.Reader, link models.ChatLink) (models.Caller, error) {
	if link.UserID == nil {
		return models.Owner, nil
	}
	user, err := r.User(*link.UserID)
	return user.Caller(), err
}

// ChatLinks returns the caller's links; for an admin, everyone's.
func (s *Service) ChatLinks(ctx context.Context, by models.Caller) (api.ChatLinks, error) {
	links, err := visibleLinks(s.Store.Read(ctx), by)
	return api.ChatLinks{Links: links}, err
}

// UnlinkChat removes one of the links that ChatLinks gives the caller.
func (s *Service) UnlinkChat(ctx context.Context, by models.Caller, id string) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		links, err := visibleLinks(tx.Reader, by)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(links, func(link models.ChatLink) bool { return link.ID == id })
		if i < 0 {
			return models.Errorf(models.NotFound, "no chat link has the id %.40q", id)
		}
		if err := tx.DeleteChatLink(links[i]); err != nil {
			return err
		}
		return s.audit(tx, by, "chat.unlink", id, links[i].Key())
	})
}

func visibleLinks(r store.Reader, by models.Caller) ([]models.ChatLink, error) {
	if by.Role >= models.RoleAdmin {
		return r.ChatLinks("")
	}
	if err := by.Require(models.RoleReader); err != nil {
		return nil, err
	}
	return r.ChatLinks(by.Name)
}
