package runner_test

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bdx/activities"
	"bdx/activities/providers"
	"bdx/activities/providers/providertest"
	"bdx/activities/providers/webhook"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/models/store/storetest"
	"bdx/worker/runner"
)

const secret = "runner-secret-0123456789abcdef0123456789"

// agents is a provider whose runs end as the last word of their prompt says.
type agents struct {
	mu      sync.Mutex
	jobs    []providers.Job
	reports map[string]providers.Report
}

func (*agents) Info() models.ProviderInfo { return models.ProviderInfo{ID: "test", Local: true} }

func (a *agents) Launch(_ context.Context, job providers.Job) (providers.Handle, error) {
	report := providers.Report{Status: models.Running}
	switch words := strings.Fields(job.Prompt); providertest.Script(words[len(words)-1]) {
	case providertest.Fail:
		report = providers.Report{Status: models.Failed, Error: "It broke."}
	case providertest.Succeed:
		report = providers.Report{Status: models.Succeeded, Summary: "Done."}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.jobs, a.reports[job.Key] = append(a.jobs, job), report
	return providers.Handle{AgentID: job.MissionID, RunID: job.Key}, nil
}

func (a *agents) FollowUp(ctx context.Context, job providers.Job) (providers.Handle, error) {
	return a.Launch(ctx, job)
}

func (a *agents) Status(_ context.Context, h providers.Handle) (providers.Report, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.reports[h.RunID], nil
}

func (a *agents) Cancel(_ context.Context, h providers.Handle) error {
	a.end(h.RunID, providers.Report{Status: models.Cancelled})
	return nil
}

func (*agents) Stream(_ context.Context, h providers.Handle, cursor string, emit providers.Emit) error {
	if cursor != "" {
		return nil
	}
	// More than a page holds.
	events := make([]models.Event, 250)
	for i := range events {
		events[i] = models.Event{Type: models.EventAssistant, Text: h.RunID}
	}
	return emit(events, "sent")
}

func (a *agents) end(key string, report providers.Report) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reports[key] = report
}

func (a *agents) started() []providers.Job {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.jobs
}

type noLedgers struct{}

func (noLedgers) Refresh(context.Context, string) error { return nil }

func (noLedgers) Release(context.Context, models.Project, string, string) error { return nil }

// rig is a runner with room for one agent, and one linked folder.
type rig struct {
	*agents
	t     *testing.T
	url   string
	store *store.Store
}

func newRig(t *testing.T) *rig {
	r := &rig{agents: &agents{reports: map[string]providers.Report{}}, t: t, store: storetest.Open(t)}
	require.NoError(t, r.store.Write(t.Context(), func(tx *store.Tx) error {
		if err := tx.SaveProject(models.Project{ID: "d_unlinked", DoltDatabase: "d_unlinked"}); err != nil {
			return err
		}
		return tx.SaveProject(models.Project{ID: "app", Dir: "/srv/app", DoltDatabase: "d_app"})
	}))
	var set providers.Set
	set.Add(r.agents)
	served := &runner.Runner{Provider: "test", Secret: secret, BasePath: "base/", Missions: &activities.Missions{
		Store: r.store, Providers: &set, Ledgers: noLedgers{}, Scrubber: config.NewScrubber(secret), Log: slog.New(slog.DiscardHandler),
		Limits: config.Dispatch{RunLimit: time.Hour, LaunchPatience: time.Hour, LostAfter: time.Hour},
		Gates: []activities.Gate{
			activities.UsageLimitGate,
			activities.CapacityGate(&set, &config.Config{Agents: config.Agents{Max: 1, MaxPerProject: 1}}),
		},
	}}
	var driving sync.WaitGroup
	driving.Go(func() { _ = served.Run(t.Context()) })
	server := httptest.NewServer(served.Handler())
	t.Cleanup(driving.Wait)
	t.Cleanup(server.Close)
	r.url = server.URL + "/base"
	return r
}

func (r *rig) client() *webhook.Provider {
	p, err := webhook.New(config.Webhook{URL: r.url, Secret: config.NewSecret(secret)})
	require.NoError(r.t, err)
	return p
}

func (r *rig) launch(key, prompt string) providers.Handle {
	h, err := r.client().Launch(r.t.Context(), providers.Job{Key: key, Prompt: prompt})
	require.NoError(r.t, err)
	return h
}

// job waits for the nth agent to start, counting from 1.
func (r *rig) job(n int) providers.Job {
	require.Eventually(r.t, func() bool { return len(r.started()) >= n }, time.Minute, 5*time.Millisecond)
	return r.started()[n-1]
}

func (r *rig) await(h providers.Handle, want func(providers.Report) bool) (report providers.Report) {
	p := r.client()
	require.Eventually(r.t, func() bool {
		var err error
		report, err = p.Status(r.t.Context(), h)
		return err == nil && want(report)
	}, time.Minute, 5*time.Millisecond)
	return report
}
