package auth

import (
	"context"
	"time"

	"github.com/alexedwards/argon2id"

	"bdx/models"
)

// The bounds of a password, in characters.
const (
	MinPassword = 12
	MaxPassword = 256
)

// hashPatience is how long a caller waits for its turn to hash.
const hashPatience = 10 * time.Second

var (
	// hashParams are OWASP's for Argon2id. Each hash records its own.
	hashParams = &argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}
	// hashSlots bounds the memory and processors that a flood of sign-ins can take.
	hashSlots = make(chan struct{}, 2)
)

// HashPassword returns the hash to store for a new password, or BadRequest.
func HashPassword(ctx context.Context, password string) (string, error) {
	if err := models.CheckText("password", password, MinPassword, MaxPassword); err != nil {
		return "", err
	}
	return inTurn(ctx, func() (string, error) { return argon2id.CreateHash(password, hashParams) })
}

// PasswordMatches reports whether hash is that of password. An empty hash
// matches nothing but takes as long, so that time does not tell who has an account.
func PasswordMatches(ctx context.Context, password, hash string) (bool, error) {
	return inTurn(ctx, func() (bool, error) {
		if hash == "" {
			_, err := argon2id.CreateHash(password, hashParams)
			return false, err
		}
		return argon2id.ComparePasswordAndHash(password, hash)
	})
}

func inTurn[T any](ctx context.Context, hash func() (T, error)) (none T, _ error) {
	select {
	case hashSlots <- struct{}{}:
		defer func() { <-hashSlots }()
		return hash()
	case <-time.After(hashPatience):
		return none, models.Errorf(models.RateLimited, "too many people are signing in; try again in a minute")
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
