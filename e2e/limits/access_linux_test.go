package limits

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func TestAPasswordHas12To256Characters(t *testing.T) {
	t.Parallel()
	s := startPlain(t)
	ada, current := s.Join(t, "ada", models.RoleMember), harness.Password
	change := func(n int) harness.Response {
		return s.HTTP(t, http.MethodPut, "/api/account/password", fmt.Sprintf(`{"current":%q,"password":%q}`, current, text(n)), ada.Headers()...)
	}
	for at, past := range map[int]int{12: 11, 256: 257} {
		assert.Contains(t, change(past).Body, "from 12 to 256 characters")
		require.Equal(t, 2, change(at).Status/100)
		current = text(at)
		for password, want := range map[string]int{current: http.StatusOK, text(at-1) + "è": http.StatusUnauthorized} { // its last byte counts
			body := fmt.Sprintf(`{"name":"ada","password":%q}`, password)
			assert.Equal(t, want, s.HTTP(t, http.MethodPost, "/api/auth/sign-in", body, "Authorization", "", "X-Bdx-Request", "1").Status)
		}
	}
}

// What is at these limits passes them, and is then refused for want of a provider or for its length as notes.
func TestLimitsThatComeBeforeAnother(t *testing.T) {
	t.Parallel()
	s := startPlain(t, "BDX_DISPATCH_PROVIDER=none")
	autopilot := func(body string) string {
		return s.HTTP(t, http.MethodPost, "/api/projects/"+harness.Project+"/autopilot", body).Body
	}
	for cause, c := range map[string]struct {
		limit int
		try   func(n int) string
	}{
		"parallel must be": {64, func(n int) string { return autopilot(fmt.Sprintf(`{"parallel":%d}`, n)) }},
		"verify has":       {2000, func(n int) string { return autopilot(fmt.Sprintf(`{"verify":%q}`, text(n))) }},
		"standard input holds": {1 << 20, func(n int) string {
			cmd := s.Command("file", "-")
			cmd.Stdin = strings.NewReader(word(n))
			out, _ := cmd.CombinedOutput() // it fails either way
			return string(out)
		}},
	} {
		assert.NotContains(t, c.try(c.limit), cause)
		assert.Contains(t, c.try(c.limit+1), cause)
	}
	assert.Contains(t, s.HTTP(t, http.MethodGet, "/live?topic=a"+strings.Repeat("&topic=a", 32), "").Body, "1 to 32 topics")
}

func TestAViewersMessages(t *testing.T) {
	t.Parallel()
	s := startPlain(t, "BDX_OS_EXEC=1", "SHELL=/bin/sh")
	shell, err := s.OpenShell(t.Context(), api.TerminalInput{Dir: t.TempDir()})
	require.NoError(t, err)
	defer func() { require.NoError(t, s.KillTerminal(t.Context(), shell.ID)) }()
	attach := func() *harness.Viewer {
		v, err := s.Attach(t.Context(), shell.ID, 0, nil)
		require.NoError(t, err)
		return v
	}
	closedWith := func(v *harness.Viewer) websocket.StatusCode {
		_, err := v.Expect(t.Context(), "what is never shown")
		return websocket.CloseStatus(err)
	}

	v := attach()
	require.NoError(t, v.Control(t.Context(), api.TerminalControl{Rows: 1000, Cols: 1000}))
	lines := strings.Repeat(padded("#", 511)+"\r", 127) + padded("stty size", 511) + "\r" // 64 KiB
	require.NoError(t, v.Type(t.Context(), lines))
	_, err = v.Expect(t.Context(), "1000 1000")
	require.NoError(t, err)
	require.NoError(t, v.Control(t.Context(), api.TerminalControl{Rows: 1000, Cols: 1001}))
	assert.Equal(t, websocket.StatusInvalidFramePayloadData, closedWith(v))

	v = attach()
	require.NoError(t, v.Type(t.Context(), word(64<<10+1)))
	assert.Equal(t, websocket.StatusMessageTooBig, closedWith(v))
}
