package plugin_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bdx/activities/plugin"
	"bdx/models"
	"bdx/models/store"
)

const guestManifest = "{name: guest, version: 1, capabilities: [dispatch.file], artifacts: [{kind: command, name: guest, file: guest.wasm}]}"

func TestACommandStaysInItsSandbox(t *testing.T) {
	l, dir := library(t), folder(t, guestManifest)
	build := exec.Command("go", "build", "-o", filepath.Join(dir, "guest.wasm"), "testdata/guest/main.go")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	_, err = l.Install(t.Context(), dir, inspect(t, dir).Hash, "ann")
	require.NoError(t, err)
	l.Scrubber.Add("a-held-secret")

	commands := plugin.Commands{Library: l, Call: func(_ context.Context, by models.Caller, tool string, arguments json.RawMessage) (any, error) {
		return by.Name + " " + tool + " " + string(arguments), by.Require(models.RoleMember)
	}}
	reader, member := models.Caller{Name: "rae", Role: models.RoleReader}, models.Caller{Name: "mo", Role: models.RoleMember}
	for _, c := range []struct {
		by                   models.Caller
		text, reply, failure string
	}{
		{member, "call dispatch.file", `{"result":"mo dispatch.file {\"a\":1}"}`, ""},
		{reader, "call dispatch.file", `{"error":"this caller may only read"}`, ""},
		{models.Owner, "call dispatch.cancel", `{"error":"the plugin was not granted \"dispatch.cancel\""}`, ""},
		{member, "pad 65536", `{"result":"mo dispatch.file {}"}`, ""},
		{member, "pad 65537", `{"error":"a request must lie in the module's memory, and be at most 64 KiB"}`, ""},
		{member, "print 8000", strings.Repeat("x", 8000), ""},
		{member, "print 8001", "", "it printed more than 8000 bytes"},
		{member, "repeat 100", "", ""},
		{member, "repeat 101", "", "it made more than 100 calls"},
		{member, "look " + dir, "0 variables, folder readable: false", ""},
		{member, "fail a-held-secret", "", "it exited with status 3: " + l.Scrubber.Redact("a-held-secret")},
		{member, "grow", "", "out of memory"},
		{member, "shout", "", "it printed more than 8000 bytes"},
		{member, "nag dispatch.file", "", "it made more than 100 calls"},
		{member, "spin", "", "it ran for more than 300ms"},
	} {
		if commands.TimeLimit = time.Minute; c.text == "spin" {
			commands.TimeLimit = 300 * time.Millisecond
		}
		call := models.PluginCall{ID: models.NewID("pc"), Command: "guest", Caller: c.by, Text: c.text}
		require.NoError(t, l.Store.Write(t.Context(), func(tx *store.Tx) error { return tx.SavePluginCall(call) }))
		require.NoError(t, commands.Run(t.Context(), call.ID))
		call, err := l.Store.Read(t.Context()).PluginCall(call.ID)
		require.NoError(t, err)
		require.Equal(t, c.reply, call.Reply, call.Failure)
		require.Contains(t, call.Failure, c.failure)
	}
}

func TestAModuleThatCannotRunIsNotInstalled(t *testing.T) {
	for code, says := range map[string]string{"\x00asm\x01\x00\x00\x00": "exports no _start", "\x00asm, cut short": "cannot be run"} {
		dir := folder(t, guestManifest)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "guest.wasm"), []byte(code), 0o600))
		_, err := library(t).Install(t.Context(), dir, inspect(t, dir).Hash, "ann")
		require.ErrorContains(t, err, says)
	}
}
