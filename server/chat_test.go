package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/models"
)

func TestAPasswordResetUnlinksChatAndAChangeDoesNot(t *testing.T) {
	s := newSite(t)
	mel, ada := s.user("mel", models.RoleMember), s.user("ada", models.RoleAdmin)
	inSlack := func(name string) models.ChatIdentity {
		return models.ChatIdentity{Service: models.ServiceSlack, Team: "T1", ChatUser: name}
	}
	code := func(user models.User) string {
		made, err := s.Commands.NewChatCode(t.Context(), user.Caller())
		require.NoError(t, err)
		return made.Code
	}
	link := func(name, code string) error {
		_, err := s.Commands.LinkChat(t.Context(), inSlack(name), code)
		return err
	}
	actsAs := func(name string) string {
		by, _ := s.Commands.ChatCaller(t.Context(), inSlack(name)) // nobody, if it is not linked
		return by.Name
	}
	require.NoError(t, link("mel", code(mel)))
	require.NoError(t, link("ada", code(ada)))

	unused := code(mel)
	s.as(s.signedIn(mel), 200, "PUT", "/api/account/password", `{"current":"`+password+`","password":"a new and longer password"}`)
	assert.Equal(t, "mel", actsAs("mel"))
	assert.Error(t, link("eve", unused))

	unused = code(mel)
	s.redeem(200, s.link(bearer(adminToken), "links", `{"name":"mel"}`), "", password)
	assert.Empty(t, actsAs("mel"))
	assert.Error(t, link("eve", unused))
	assert.Equal(t, "ada", actsAs("ada"))
}
