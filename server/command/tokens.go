package command

import (
	"context"
	"errors"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
	"bdx/server/auth"
)

// Tokens lists the API tokens, without their secrets.
func (s *Service) Tokens(ctx context.Context, by models.Caller) (api.Tokens, error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return api.Tokens{}, err
	}
	tokens, err := s.Store.Read(ctx).APITokens()
	return api.Tokens{Tokens: tokens}, err
}

// MintToken makes an API token. Its secret cannot be had again.
func (s *Service) MintToken(ctx context.Context, by models.Caller, in api.TokenInput) (api.NewToken, error) {
	secret, digest := auth.NewSecret(auth.TokenPrefix)
	token := models.APIToken{Digest: digest, Name: models.FoldName(in.Name), Scope: models.Scope(models.FoldName(string(in.Scope))), CreatedBy: by.Name}
	err := s.asAdmin(ctx, by, func(tx *store.Tx) error {
		if token.Scope.Role() == 0 {
			return models.Errorf(models.BadRequest, "scope must be read, dispatch or admin")
		}
		if err := s.checkName(token.Name); err != nil {
			return err
		}
		if err := tx.CreateAPIToken(&token); err != nil {
			return err
		}
		return s.audit(tx, by, "token.mint", token.Name, string(token.Scope))
	})
	return api.NewToken{Token: token, Secret: secret}, err
}

// RevokeToken ends the named token, its open streams and the links it made.
func (s *Service) RevokeToken(ctx context.Context, by models.Caller, name string) error {
	return s.asAdmin(ctx, by, func(tx *store.Tx) error {
		token, err := tx.DeleteAPIToken(name)
		if err != nil {
			return err
		}
		return errors.Join(withdrawLinks(tx, models.SignInLink{CreatedBy: token.Caller().Name}), s.audit(tx, by, "token.revoke", token.Name, ""))
	})
}
