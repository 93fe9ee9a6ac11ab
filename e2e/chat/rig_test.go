// Package chat_test drives the built binary from stand-ins for Slack and Discord.
package chat_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/fakechat"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func TestMain(m *testing.M) { harness.Main(m) }

// rig is a server with a runner and a chat service.
type rig struct {
	harness.Site
	t      *testing.T
	runner *fakerunner.Runner
	app    fakechat.App
}

func slackRequests(inbound string) fakechat.App { return fakechat.NewSlackApp(inbound) }

// start serves a project, and links the chat user OWNER by the CLI.
func start(t *testing.T, newApp func(inbound string) fakechat.App, env ...string) rig {
	r := prepare(t, newApp)
	r.Env = slices.Concat(r.Env, r.app.Env(), env)
	require.NoError(t, r.Start())
	r.expect("OWNER", regexp.MustCompile(`link \S+-\S+`).FindString(r.CLI(t, "link")), "You now act as admin")
	return r
}

func prepare(t *testing.T, newApp func(inbound string) fakechat.App) rig {
	t.Parallel()
	dir, err := harness.WriteProject(t.TempDir(), 3)
	require.NoError(t, err)
	r := rig{Site: harness.Prepare(t), t: t, runner: fakerunner.Start(fakerunner.Options{})}
	r.app = newApp(r.InboundURL)
	t.Cleanup(func() {
		r.Kill9()
		r.runner.Close()
		r.app.Close()
		assert.Empty(t, r.app.Faults())
	})
	r.Args, r.Env = []string{dir}, append(r.Env, harness.WebhookEnv(r.runner, harness.Project)...)
	return r
}

// join makes an account, and links the chat user of the same name to it.
func (r rig) join(name string, role models.Role) harness.Person {
	person := r.Join(r.t, name, role)
	var code api.ChatCode
	require.NoError(r.t, json.Unmarshal([]byte(r.HTTP(r.t, http.MethodPost, "/api/chat/codes", "", person.Headers()...).Body), &code))
	r.expect(name, "link "+code.Code, "You now act as "+name)
	return person
}

// expect sends a command, and returns the mission that its reply names, if any.
func (r rig) expect(user, line, want string) models.Record {
	r.t.Helper()
	return r.deliver(r.app.Command(user, line), want)
}

func (r rig) deliver(e fakechat.Event, want string) models.Record {
	r.t.Helper()
	reply, err := fakechat.Converse(r.app, e)
	require.NoError(r.t, err)
	require.Contains(r.t, reply, want)
	return models.Record{ProjectID: harness.Project, ID: regexp.MustCompile(`dq_\w+`).FindString(reply)}
}

// run waits for the runner's nth run, counting from 1.
func (r rig) run(n int) *fakerunner.Run {
	r.t.Helper()
	harness.Eventually(r.t, func() error {
		if got := len(r.runner.Runs()); got < n {
			return fmt.Errorf("the runner has had %d runs", got)
		}
		return nil
	})
	return r.runner.Runs()[n-1]
}

// listening waits for the inbound listener, which opens beside the main one.
func (r rig) listening() {
	r.t.Helper()
	harness.Eventually(r.t, func() error {
		res, err := http.Get(r.InboundURL + "/echo/health")
		if err != nil {
			return err
		}
		assert.Equal(r.t, http.StatusOK, res.StatusCode)
		return res.Body.Close()
	})
}
