package devin_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"bdx/models"
)

func TestAListIsReadToItsFiftiethPage(t *testing.T) {
	api, p, h := launched(t)
	read := func() error { return p.Stream(t.Context(), h, "", func([]models.Event, string) error { return nil }) }
	session := api.Sessions()[0]
	session.Say(slices.Repeat([]string{"More."}, 99)...) // with the prompt, 50 pages of the stand-in's 2
	require.NoError(t, read())
	session.Say("One too many.")
	require.ErrorContains(t, read(), "runs past")
}
