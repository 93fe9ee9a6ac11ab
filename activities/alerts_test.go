package activities

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/activities/notify"
	"bdx/activities/providers"
	"bdx/config"
	"bdx/e2e/fakechat"
	"bdx/models"
	"bdx/models/store"
)

func newAlerts(t *testing.T) (*bench, *Alerts) {
	b := newBench(t)
	a := &Alerts{Store: b.Store, Config: &config.Config{Scrubber: b.Scrubber}, Log: b.Log}
	b.Store.Observe(a.Observe)
	return b, a
}

func (b *bench) alerts() []models.Alert {
	alerts, err := b.Store.Read(b.Context()).UnloggedAlerts(100)
	require.NoError(b, err)
	return alerts
}

func (b *bench) headings() (all []string) {
	for _, alert := range b.alerts() {
		all = append(all, alert.Heading())
	}
	return all
}

func (b *bench) change(m *models.Mission, change func(*store.Tx, *models.Mission) error) {
	_, err := b.Store.UpdateMission(b.Context(), m.ID, change)
	require.NoError(b, err)
}

func TestEachEventRaisesOneAlert(t *testing.T) {
	b, _ := newAlerts(t)
	m := b.tackle(member, "app-1")
	b.run(b.run(m))
	approval := b.decide(m, models.Approved)
	b.agent.report = providers.Report{Status: models.Queued}
	for range 3 {
		b.run(m)
		b.write(func(tx *store.Tx) error { return tx.Pause("scripted", time.Now()) })
	}
	require.Len(t, b.agent.jobs, 3)
	for _, reason := range []string{"silent", "", "silent again", ""} {
		b.change(m, func(_ *store.Tx, m *models.Mission) error { m.Stall(reason); return nil })
	}
	b.agent.report = providers.Report{Status: models.Succeeded, Summary: "Which one?", Question: true}
	b.run(m)
	followUp := func(_ *store.Tx, m *models.Mission) error { return m.FollowUp(admin, "This one.", "") }
	b.change(m, followUp)
	b.agent.report = providers.Report{Status: models.Failed, Error: "It broke."}
	b.run(b.run(m))
	b.change(m, followUp)
	b.change(m, withdraw)
	b.change(m, followUp)
	b.agent.report = providers.Report{Status: models.Succeeded}
	b.run(m)

	require.Equal(t, []string{"Approval needed", "Usage limit reached", "Stalled", "Question", "Failed", "Needs you", "Finished"}, b.headings())
	alerts := b.alerts()
	assert.Equal(t, "approve "+approval.ID, alerts[0].Buttons[0].Command)
	assert.Equal(t, "retry "+m.ID, alerts[4].Buttons[0].Command)
	assert.Contains(t, alerts[5].Text, "not delivered")
	assert.Equal(t, "Finished, with no summary.", alerts[6].Text)
	for _, alert := range alerts {
		assert.Equal(t, "/missions/"+m.ID, alert.Path)
	}
}

func TestAQuietMissionStillAsks(t *testing.T) {
	b, a := newAlerts(t)
	a.Quiet = func(store.Reader, *models.Mission) (bool, error) { return true, nil }
	for _, report := range []providers.Report{{Status: models.Succeeded}, {Status: models.Failed}, {Status: models.Succeeded, Question: true}} {
		b.agent.report = report
		b.run(b.tackle(admin, "app-1"))
	}
	assert.Equal(t, []string{"Question"}, b.headings())
}

func TestTheBreakerAndRetryAfterHoldTheWholeChannel(t *testing.T) {
	b, a := newAlerts(t)
	for name, c := range map[string]struct {
		failure  error
		attempts int
		pause    time.Duration
	}{
		"breaker":     {errors.New("down"), 3 + 3, 5 * time.Minute},
		"retry_after": {&notify.Error{Reason: "slow down", RetryAfter: time.Hour}, 1, time.Hour},
	} {
		raise := func(tx *store.Tx) error { return tx.RaiseAlert(models.Alert{Key: models.NewID("key")}) }
		b.write(func(tx *store.Tx) error {
			return errors.Join(tx.SaveChannel(&models.Channel{ID: name, Service: models.ServiceWebhook}), raise(tx))
		})
		r := b.Store.Read(t.Context())
		batch, err := r.DueDeliveries(name, 1)
		require.NoError(t, err)
		for range c.attempts {
			b.write(func(tx *store.Tx) error { return a.recordAttempt(tx, name, batch, c.failure) })
			batch[0].Attempts++
		}
		b.write(raise)
		backlog, err := a.SendDue(t.Context(), name)
		require.NoError(t, err)
		assert.InDelta(t, c.pause.Minutes(), backlog.DueIn.Minutes(), 2, name)
		due, err := r.DueChannels()
		require.NoError(t, err)
		assert.NotContains(t, due, name)
	}
}

func TestTheDigestTellsOfWorkFailuresAndCost(t *testing.T) {
	b, a := newAlerts(t)
	a.Quiet = func(store.Reader, *models.Mission) (bool, error) { return true, nil }
	require.NoError(t, a.RaiseDigest(t.Context(), "first"))
	for _, report := range []providers.Report{
		{Status: models.Succeeded, Usage: models.Usage{CostUSD: new(1.5)}},
		{Status: models.Failed, Error: "It\nbroke.", Usage: models.Usage{CostUSD: new(0.25)}},
	} {
		b.agent.report = report
		b.run(b.tackle(admin, "app-1"))
	}
	b.tackle(admin, "app-2")
	for range 2 {
		require.NoError(t, a.RaiseDigest(t.Context(), "second"))
	}
	alerts := b.alerts()
	require.Len(t, alerts, 2)
	assert.Equal(t, "No mission ran.", alerts[0].Text)
	assert.Equal(t, "1 succeeded, 1 failed, 0 cancelled, 1 unfinished.\nCost: $1.75.\n\nfailed: app-1 (It broke.)\nsucceeded: app-1", alerts[1].Text)
}

func TestPruningKeepsWhatIsNotDelivered(t *testing.T) {
	b, a := newAlerts(t)
	b.write(func(tx *store.Tx) error {
		return errors.Join(
			tx.RaiseAlert(models.Alert{Key: "heard by none"}),
			tx.SaveChannel(&models.Channel{ID: "ch"}),
			tx.RaiseAlert(models.Alert{Key: "pending"}),
		)
	})
	require.NoError(t, a.appendToLog(t.Context(), t.TempDir()+"/alerts.jsonl"))
	b.write(func(tx *store.Tx) error {
		return errors.Join(
			tx.PruneAlerts(models.Now().Add(time.Hour)),
			tx.RaiseAlert(models.Alert{Key: "heard by none"}),
			tx.RaiseAlert(models.Alert{Key: "pending"}),
		)
	})
	require.Len(t, b.alerts(), 1)
	assert.Equal(t, "heard by none", b.alerts()[0].Key)
}

func TestADirectMessageGoesOnlyToWhoeverAsked(t *testing.T) {
	b, a := newAlerts(t)
	slack := fakechat.StartReceiver()
	defer slack.Close()
	a.Origin, a.Config.DataDir = "https://bdx.example", t.TempDir()
	a.Config.Slack = config.Slack{APIURL: slack.URL(fakechat.SlackAPI), BotToken: config.NewSecret(fakechat.PostingSlackToken)}
	var err error
	a.Vault, err = config.OpenVault(a.Config)
	require.NoError(t, err)

	dm := models.Channel{ID: "dm", Service: models.ServiceSlackDM, Projects: []string{"app"}}
	b.write(func(tx *store.Tx) error {
		saved := tx.SaveChatCode(models.ChatCode{Account: "ada", Digest: "code", ExpiresAt: models.Now().Add(time.Hour)})
		_, err := tx.RedeemChatCode("code", models.ChatIdentity{Service: models.ServiceSlack, ChatUser: "U1"})
		return errors.Join(saved, err, tx.SaveChannel(&dm),
			tx.RaiseAlert(models.Alert{Key: "1", ProjectID: "app", Actor: "ada", Title: "hers"}),
			tx.RaiseAlert(models.Alert{Key: "2", ProjectID: "app", Actor: "bob", Title: "unlinked"}),
			tx.RaiseAlert(models.Alert{Key: "3", ProjectID: "web", Actor: "ada", Title: "elsewhere"}),
		)
	})
	for backlog := (Backlog{}); !backlog.Empty; {
		b.write(func(tx *store.Tx) error { return tx.ReviveChannel(&dm) })
		backlog, err = a.SendDue(t.Context(), dm.ID)
		require.NoError(t, err)
	}
	posts := slack.Accepted(fakechat.SlackBot)
	require.Len(t, posts, 1, slack.Faults())
	assert.Contains(t, posts[0].Body, `"channel":"U1","text":"Needs you: hers",`)
	skipped, err := b.Store.Read(t.Context()).Deliveries(models.DeliverySkipped, 10)
	require.NoError(t, err)
	require.Len(t, skipped, 1)
	assert.Equal(t, "unlinked", skipped[0].Alert.Title)
}

func TestAFailedTaskOffersNoRetry(t *testing.T) {
	b, a := newAlerts(t)
	m := b.tackle(admin, "app-1")
	m.Operation, m.Status = models.OpTask, models.Failed
	b.write(func(tx *store.Tx) error { return a.ended(tx, m) })
	require.Equal(t, []string{"Failed"}, b.headings())
	assert.Empty(t, b.alerts()[0].Buttons)
}
