package inbound_test

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/config"
	"bdx/e2e/fakechat"
	"bdx/e2e/loopback"
	"bdx/models"
	"bdx/models/store/storetest"
	"bdx/server/api"
	"bdx/server/command"
	"bdx/server/inbound"
	"bdx/server/inbound/chat"
	"bdx/server/inbound/discord"
	"bdx/server/inbound/slack"
)

const loudTitle = "<!channel> @everyone ``` [a](b)"

// rig is the inbound side of bdx on a real store, with no worker.
type rig struct {
	*inbound.Server
	router  *chat.Router
	slack   *slack.App
	discord *discord.App
	url     string
	// refreshed holds back each reading of a ledger until it is closed.
	refreshed chan struct{}

	mu       sync.Mutex
	settings map[string]string
	changed  chan struct{}
}

func (*rig) Start(models.Record)          {}
func (*rig) Signal(models.Record, string) {}

func (r *rig) Call(context.Context, string, any, any) error {
	<-r.refreshed
	return nil
}

func newRig(t *testing.T) *rig {
	port, err := loopback.Reserve()
	require.NoError(t, err)
	t.Cleanup(port.Release)
	r := &rig{url: "http://" + port.Address, refreshed: make(chan struct{}), settings: map[string]string{}, changed: make(chan struct{})}
	commands := &command.Service{
		Store: storetest.Open(t), Workflows: r, Scrubber: config.NewScrubber(), Providers: []models.ProviderInfo{{ID: "webhook"}},
	}
	storetest.Seed(t, commands.Store, models.Project{ID: "shop"},
		models.Issue{ID: "shop-1", Title: "One"}, models.Issue{ID: "shop-2", Title: strings.Repeat(loudTitle+"é😀", 300)})
	log := slog.New(slog.DiscardHandler)
	r.router = &chat.Router{Commands: commands, Log: log}
	r.slack = &slack.App{Router: r.router, SigningSecret: r.setting("SLACK_SIGNING_SECRET"), AppToken: r.setting("SLACK_APP_TOKEN")}
	r.discord = &discord.App{Router: r.router, PublicKey: r.setting("DISCORD_PUBLIC_KEY"), BotToken: r.setting("DISCORD_BOT_TOKEN")}
	r.Server = &inbound.Server{
		Config: config.Inbound{Listen: port.Address}, Commands: commands, Log: log,
		Hooks:       append(r.slack.Hooks(), r.discord.Hook()),
		Connections: []inbound.Connection{r.slack.Socket(), r.discord.Gateway(), r.discord.Registration()},
		Serve: func(ctx context.Context, l net.Listener, h http.Handler, _ *slog.Logger) error {
			srv := &http.Server{Handler: h}
			context.AfterFunc(ctx, func() { _ = srv.Close() })
			return srv.Serve(l)
		},
	}
	t.Cleanup(r.router.Wait)
	return r
}

func (r *rig) setting(name string) func() string {
	return func() string {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.settings["BDX_"+name]
	}
}

// set changes settings, given as NAME=value, as the console does.
func (r *rig) set(env ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, setting := range env {
		name, value, _ := strings.Cut(setting, "=")
		r.settings[name] = value
	}
	close(r.changed)
	r.changed = make(chan struct{})
}

// run connects the rig to app, and runs it until the test ends.
func (r *rig) run(t *testing.T, app fakechat.App, env ...string) {
	r.set(append(app.Env(), env...)...)
	r.slack.API, r.discord.API = r.setting("SLACK_API_URL")(), r.setting("DISCORD_API_URL")()
	var running sync.WaitGroup
	running.Go(func() {
		r.Run(t.Context(), func() <-chan struct{} {
			r.mu.Lock()
			defer r.mu.Unlock()
			return r.changed
		})
	})
	t.Cleanup(func() {
		running.Wait()
		r.router.Wait()
		app.Close()
		assert.Empty(t, app.Faults())
	})
	if r.slack.SigningSecret()+r.discord.PublicKey() != "" {
		r.await(t, "Listener", "on")
	}
}

func (r *rig) await(t *testing.T, name, state string) (found api.InboundState) {
	t.Helper()
	eventually(t, func() bool {
		for _, c := range r.Status().Connections {
			if c.Name == name {
				found = c
			}
		}
		return found.State == state
	})
	return found
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 2*time.Millisecond)
}

// link links user to the holder of admin.token.
func (r *rig) link(t *testing.T, app fakechat.App, user string) {
	t.Helper()
	code, err := r.Commands.NewChatCode(t.Context(), models.Owner)
	require.NoError(t, err)
	require.Contains(t, say(t, app, user, "link "+code.Code), "Linked")
}

func say(t *testing.T, app fakechat.App, user, line string) string {
	t.Helper()
	reply, err := fakechat.Converse(app, app.Command(user, line))
	require.NoError(t, err)
	return reply
}

func post(h http.Handler, path string, body io.Reader, header http.Header) *httptest.ResponseRecorder {
	req, res := httptest.NewRequest(http.MethodPost, path, body), httptest.NewRecorder()
	req.Header = header
	h.ServeHTTP(res, req)
	return res
}

// eachTransport runs test in parallel on each way that a command can arrive.
func eachTransport(t *testing.T, test func(*testing.T, *rig, fakechat.App)) {
	t.Parallel()
	for name, start := range map[string]func(url string) fakechat.App{
		"Slack requests":   func(url string) fakechat.App { return fakechat.NewSlackApp(url) },
		"Socket Mode":      func(string) fakechat.App { return fakechat.NewSlackApp("") },
		"Discord requests": func(url string) fakechat.App { return fakechat.NewDiscordApp(url) },
		"gateway":          func(string) fakechat.App { return fakechat.NewDiscordApp("") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			app := start(r.url)
			r.run(t, app)
			r.link(t, app, "U1")
			test(t, r, app)
		})
	}
}
