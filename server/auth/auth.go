// Package auth works out who is calling. What a caller may do is decided in
// package command.
package auth

import (
	"crypto/subtle"
	"net/http"
	"strings"

	"bdx/models"
)

// Authenticator identifies the caller of a request.
type Authenticator struct {
	// AdminToken is the bearer token in the data folder.
	AdminToken string
}

// Identify returns the request's caller, or Unauthorized.
func (a *Authenticator) Identify(r *http.Request) (models.Caller, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return models.Caller{}, models.Errorf(models.Unauthorized, "send a token in the header Authorization: Bearer; admin.token in the data folder holds one")
	}
	if a.AdminToken == "" || subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), []byte(a.AdminToken)) != 1 {
		return models.Caller{}, models.Errorf(models.Unauthorized, "the token is not valid")
	}
	return models.Caller{Name: "admin", Role: models.RoleAdmin}, nil
}
