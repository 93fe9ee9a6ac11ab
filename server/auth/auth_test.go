package auth

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/config"
)

func TestTokensAreCleanedFromAgentOutput(t *testing.T) {
	token, _ := NewSecret(TokenPrefix)
	assert.NotContains(t, config.NewScrubber().Clean("I used "+token+".", 1000), token)
}

func TestPasswordsAreSaltedAndWaitTheirTurn(t *testing.T) {
	const password = "a password for tests"
	hash, err := HashPassword(t.Context(), password)
	require.NoError(t, err)
	again, err := HashPassword(t.Context(), password)
	require.NoError(t, err)
	assert.NotEqual(t, hash, again)
	for _, c := range []struct {
		password, hash string
		want           bool
	}{{password, hash, true}, {password + " ", hash, false}, {password, "", false}, {"", "", false}} {
		matches, err := PasswordMatches(t.Context(), c.password, c.hash)
		require.NoError(t, err)
		assert.Equal(t, c.want, matches, c)
	}

	for range cap(hashSlots) {
		hashSlots <- struct{}{}
		defer func() { <-hashSlots }()
	}
	gone, leave := context.WithCancel(t.Context())
	leave()
	_, err = PasswordMatches(gone, password, hash)
	assert.ErrorIs(t, err, context.Canceled)
}
