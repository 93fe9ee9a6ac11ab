package terminal

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/process"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func (r rig) post(path, body string, status int) (out api.TerminalEnvelope) {
	r.Helper()
	res := r.HTTP(r.T, http.MethodPost, path, body)
	require.Equal(r, status, res.Status, res.Body)
	require.NoError(r, json.Unmarshal([]byte(res.Body), &out))
	return out
}

func TestAShellNeedsOSExecAndAnApproval(t *testing.T) {
	r := start(t)
	here := `{"dir":"` + r.Home + `"}`
	r.post("/api/terminals", `{"dir":"relative"}`, http.StatusBadRequest)
	r.post("/api/terminals", `{"dir":"/","host":"desk"}`, http.StatusConflict)

	denied, late := r.post("/api/terminals", here, http.StatusCreated), r.post("/api/terminals", here, http.StatusCreated)
	_, err := r.Attach(t.Context(), denied.Terminal.ID, 0, nil)
	assert.ErrorContains(t, err, "409")
	r.CLI(t, "deny", denied.Approval.ID)
	assert.Equal(t, "was not started: its approval is denied", r.await(denied.Terminal.ID, models.Terminal.Ended).Ending)

	r.Env = append(r.Env, "BDX_OS_EXEC=0")
	require.NoError(t, r.Restart())
	r.post("/api/terminals", here, http.StatusForbidden)
	r.post("/api/terminals/"+denied.Terminal.ID+"/respawn", "", http.StatusForbidden)
	r.CLI(t, "approve", late.Approval.ID)
	assert.Contains(t, r.await(late.Terminal.ID, models.Terminal.Ended).Ending, "BDX_OS_EXEC=1")
	assert.NoDirExists(t, filepath.Join(r.DataDir, "terminals"))
}

func TestAShellIsSharedAndOutlivesTheServer(t *testing.T) {
	r := start(t)
	shell := r.shell("", r.Home)
	one, other := r.attach(shell.ID, 0), r.attach(shell.ID, 0)
	require.NoError(t, one.Control(t.Context(), api.TerminalControl{Rows: 31, Cols: 101}))
	r.say(one, "kept=yes; stty size\r", "31 101")
	r.say(other, "", "31 101")
	child := r.background(one)

	require.NoError(t, r.Restart())
	resumed := r.attach(shell.ID, one.Offset)
	assert.NotContains(t, r.say(resumed, "echo is-$kept\r", "is-yes"), "31 101")
	r.say(r.attach(shell.ID, 0), "", "31 101")

	require.NoError(t, r.KillTerminal(t.Context(), shell.ID))
	assert.False(t, alive(child))
	_, err := resumed.Expect(t.Context(), "never")
	assert.Equal(t, websocket.StatusNormalClosure, websocket.CloseStatus(err))
	assert.Equal(t, "was killed by admin", r.await(shell.ID, models.Terminal.Ended).Ending)

	again := r.post("/api/terminals/"+shell.ID+"/respawn", "", http.StatusOK)
	assert.Equal(t, models.TerminalWaiting, again.Terminal.State)
	assert.Equal(t, again.Terminal.ID, r.post("/api/terminals/"+shell.ID+"/respawn", "", http.StatusOK).Terminal.ID)
	r.CLI(t, "approve", again.Approval.ID)
	r.await(shell.ID, models.Terminal.Attachable)
	r.say(r.attach(again.Terminal.ID, 0), "echo is-$kept-new; exit 7\r", "is--new")
	assert.Equal(t, new(7), r.await(shell.ID, models.Terminal.Ended).ExitCode)
}

func TestSecretsStayOutOfAShell(t *testing.T) {
	const password = "the password of the ledger"
	r := start(t, "BEADS_DOLT_PASSWORD="+password, "COPY=is "+password, "EDITOR=ed")
	shell := r.shell("", r.Home)
	seen := r.say(r.attach(shell.ID, 0), "env > env; cat ../data/admin.token; echo end$((1+1)); exit\r", "end2")
	env, err := os.ReadFile(filepath.Join(r.Home, "env"))
	require.NoError(t, err)
	assert.Contains(t, string(env), "EDITOR=ed")
	assert.NotRegexp(t, "(?m)^BDX_|"+password, string(env))
	assert.Contains(t, seen, "[redacted]")
	assert.NotContains(t, seen+r.await(shell.ID, models.Terminal.Ended).Tail+harness.ReadTree(t, filepath.Join(r.DataDir, "terminals")), r.Token)
}

func TestTheSocketAdmitsOnlyAdminsWhileTheyAre(t *testing.T) {
	r := start(t)
	shell := r.shell("", r.Home)
	browser := func(p harness.Person, origin string) http.Header {
		return http.Header{"Cookie": {p.Cookie.Name + "=" + p.Cookie.Value}, "Origin": {origin}}
	}
	bearer := func(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }
	ada := r.Join(t, "ada", models.RoleAdmin)
	r.Join(t, "amy", models.RoleAdmin)
	for _, refused := range []struct {
		header http.Header
		status string
	}{
		{http.Header{}, "401"},
		{browser(r.Join(t, "mel", models.RoleMember), r.URL), "403"},
		{bearer(r.MintToken(t, "ci", models.ScopeDispatch)), "403"},
		{browser(ada, r.InboundURL), "403"},
		{browser(ada, "null"), "403"},
	} {
		_, err := r.Attach(t.Context(), shell.ID, 0, refused.header)
		assert.ErrorContains(t, err, refused.status, refused.header)
	}

	for _, admitted := range []struct {
		header             http.Header
		method, path, body string // that takes the right away
	}{
		{bearer(r.MintToken(t, "ops", models.ScopeAdmin)), http.MethodDelete, "/api/console/tokens/ops", ""},
		{browser(ada, r.URL), http.MethodPut, "/api/console/users/ada/role", `{"role":"member"}`},
	} {
		v, err := r.Attach(t.Context(), shell.ID, 0, admitted.header)
		require.NoError(t, err)
		r.say(v, "echo in$((1+1))\r", "in2")
		require.Equal(t, http.StatusOK, r.HTTP(t, admitted.method, admitted.path, admitted.body).Status)
		_, err = v.Expect(t.Context(), "never")
		assert.NotErrorIs(t, err, context.DeadlineExceeded)
	}

	for _, bad := range []string{"{", `{"shown":99}`, `{"rows":5000,"cols":1}`} {
		v := r.attach(shell.ID, 0)
		require.NoError(t, v.Write(t.Context(), websocket.MessageText, []byte(bad)))
		_, err := v.Expect(t.Context(), "never")
		assert.Equal(t, websocket.StatusInvalidFramePayloadData, websocket.CloseStatus(err), bad)
	}
}

// floodPast checks that a viewer which shows nothing is sent little, and delays nobody.
func (r rig) floodPast(id string) {
	idle := r.attach(id, 0)
	r.say(r.attach(id, 0), "yes 0123456789012345678901234567890123456789 | head -c 20000000; echo end$((1+1))\r", "end2")
	r.say(idle, "", "end2")
	assert.Greater(r, idle.Offset, int64(20_000_000))
	assert.Less(r, idle.Received, int64(4*process.Scrollback))
}

func TestAFloodIsBounded(t *testing.T) {
	r := start(t)
	r.floodPast(r.shell("", r.Home).ID)
	assert.Less(t, len(harness.ReadTree(t, filepath.Join(r.DataDir, "terminals"))), 3*process.Scrollback)
}
