// Package alerts tests alerts on the built binary, against stand-ins for the
// services that they go to.
package alerts

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"bdx/e2e/fakechat"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

func TestMain(m *testing.M) { harness.Main(m) }

const hostile = "<!channel> @everyone"

// rig is a server whose runs end at once, and the receiver of its alerts.
type rig struct {
	harness.Site
	*testing.T
	receiver *fakechat.Receiver
	answers  []string // all that the API has said
}

// newRig prepares a rig that is not yet started. A run fails if its request says to.
func newRig(t *testing.T) *rig {
	t.Parallel()
	dir, err := harness.WriteProject(t.TempDir(), 1)
	require.NoError(t, err)
	runner := fakerunner.Start(fakerunner.Options{OnRun: func(run *fakerunner.Run) {
		if strings.Contains(run.Name, "doomed") {
			run.Finish(fakerunner.Result{Status: "failed", Error: "it broke: " + fakechat.PostingWebhookSecret})
		}
		run.Finish(fakerunner.Result{Summary: "all done"})
	}})
	r := &rig{Site: harness.Prepare(t), T: t, receiver: fakechat.StartReceiver()}
	t.Cleanup(func() {
		runner.Close()
		r.receiver.Close()
		assert.Empty(t, r.receiver.Faults())
	})
	r.Args = []string{dir}
	r.Env = append(append(r.Env, harness.WebhookEnv(runner, harness.Project)...),
		"BDX_SLACK_API_URL="+r.receiver.URL(fakechat.SlackAPI), "BDX_DISCORD_API_URL="+r.receiver.URL(fakechat.DiscordAPI))
	return r
}

func (r *rig) withWebhook() *rig {
	r.Env = append(r.Env, "BDX_NOTIFY_WEBHOOK_URL="+r.receiver.URL(fakechat.Webhook), "BDX_NOTIFY_WEBHOOK_SECRET="+fakechat.PostingWebhookSecret)
	return r
}

func (r *rig) started() *rig {
	require.NoError(r.T, r.Start())
	return r
}

// end runs a mission with the title to its end.
func (r *rig) end(title string) models.Record {
	m := r.Dispatch(r.T, harness.Project, models.Request{Operation: models.OpFile, Title: title, Notes: "Please."})
	return r.AwaitRecord(r.T, m, func(m models.Record) bool { return m.Status.Final() })
}

// console calls the console's API, requires the status, and returns the answer.
func (r *rig) console(status int, route string, in any) []byte {
	r.Helper()
	method, path, _ := strings.Cut(route, " ")
	body, err := json.Marshal(in)
	require.NoError(r.T, err)
	res := r.HTTP(r.T, method, "/api/console"+path, string(body))
	require.Equal(r.T, status, res.Status, "%s: %s", route, res.Body)
	r.answers = append(r.answers, res.Body)
	return []byte(res.Body)
}

func (r *rig) add(in api.ChannelInput) string {
	var added api.ChannelEnvelope
	require.NoError(r.T, json.Unmarshal(r.console(http.StatusCreated, "POST /channels", in), &added))
	return added.Channel.ID
}

// await returns the integrations once they are as wanted.
func (r *rig) await(wanted func(api.Integrations) bool) (all api.Integrations) {
	r.Helper()
	harness.Eventually(r.T, func() error {
		all = api.Integrations{}
		raw := r.console(http.StatusOK, "GET /integrations", nil)
		if err := json.Unmarshal(raw, &all); err != nil || wanted(all) {
			return err
		}
		return fmt.Errorf("the integrations are still %s", raw)
	})
	return all
}

// post waits until an endpoint has accepted a post that holds text.
func (r *rig) post(e fakechat.Endpoint, text string) (found fakechat.Post) {
	r.Helper()
	harness.Eventually(r.T, func() error {
		for _, found = range r.receiver.Accepted(e) {
			if strings.Contains(found.Body, text) {
				return nil
			}
		}
		return fmt.Errorf("%s has accepted nothing with %q", e, text)
	})
	return found
}

func (r *rig) temporal() client.Client {
	c, err := harness.DialTemporal(r.TemporalAddress, r.TemporalToken)
	require.NoError(r.T, err)
	r.Cleanup(c.Close)
	return c
}

// schedule waits until the digest's schedule has the note.
func (r *rig) schedule(note string) (client.ScheduleHandle, *client.ScheduleDescription) {
	var described *client.ScheduleDescription
	handle := r.temporal().ScheduleClient().GetHandle(r.Context(), "digest")
	harness.Eventually(r.T, func() (err error) {
		if described, err = handle.Describe(r.Context()); err == nil && !strings.HasPrefix(described.Schedule.State.Note, note) {
			return fmt.Errorf("the schedule is still %s", described.Schedule.State.Note)
		}
		return err
	})
	return handle, described
}

func refuse(status int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		http.Error(w, req.URL.String()+req.Header.Get("Authorization"), status)
	}
}

func tried(times int) func(api.Integrations) bool {
	return func(all api.Integrations) bool { return len(all.Recent) > 0 && all.Recent[0].Attempts >= times }
}
