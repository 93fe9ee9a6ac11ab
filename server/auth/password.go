package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"

	"bdx/models"
)

// The bounds of a password, in characters.
const (
	MinPassword = 12
	MaxPassword = 256
)

// hashPatience is how long a caller waits for its turn to hash.
const hashPatience = 10 * time.Second

// hashFormat holds the cost with each hash, so that it can rise for new ones.
const hashFormat = "argon2id m=%d t=%d %x %x"

// hashSlots bounds the memory and processors that a flood of sign-ins can take.
var hashSlots = make(chan struct{}, 2)

type passwordHash struct {
	memory, passes uint32
	salt, key      []byte
}

// newHash has a fresh salt, and the cost that OWASP recommends.
func newHash() passwordHash {
	return passwordHash{memory: 19 << 10, passes: 2, salt: []byte(rand.Text())}
}

// HashPassword returns the hash to store for a new password, or BadRequest.
func HashPassword(ctx context.Context, password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < MinPassword || n > MaxPassword {
		return "", models.Errorf(models.BadRequest, "password must have from %d to %d characters", MinPassword, MaxPassword)
	}
	h := newHash()
	key, err := h.derive(ctx, password)
	return fmt.Sprintf(hashFormat, h.memory, h.passes, h.salt, key), err
}

// PasswordMatches reports whether hash is that of password. An empty hash
// matches nothing but takes as long, so that time does not tell who has an account.
func PasswordMatches(ctx context.Context, password, hash string) (bool, error) {
	h := newHash()
	if hash != "" {
		if _, err := fmt.Sscanf(hash, hashFormat, &h.memory, &h.passes, &h.salt, &h.key); err != nil {
			return false, fmt.Errorf("read a password hash: %w", err)
		}
	}
	key, err := h.derive(ctx, password)
	return err == nil && subtle.ConstantTimeCompare(key, h.key) == 1, err
}

func (h passwordHash) derive(ctx context.Context, password string) ([]byte, error) {
	select {
	case hashSlots <- struct{}{}:
		defer func() { <-hashSlots }()
		return argon2.IDKey([]byte(password), h.salt, h.passes, h.memory, 1, 32), nil
	case <-time.After(hashPatience):
		return nil, models.Errorf(models.RateLimited, "too many people are signing in; try again in a minute")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
