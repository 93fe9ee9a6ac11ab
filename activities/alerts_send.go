package activities

import (
	"cmp"
	"context"
	"errors"

	"bdx/activities/notify"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
)

var errNotLinked = errors.New("whoever asked has linked no Slack account")

// send makes one attempt at a batch.
func (a *Alerts) send(ctx context.Context, c models.Channel, batch []models.Delivery) error {
	r := a.Store.Read(ctx)
	to, err := a.target(r, c, batch[0].Alert.Actor)
	if err != nil {
		return err
	}
	messages := make([]notify.Message, len(batch))
	for i, d := range batch {
		e, err := a.envelope(r, d.Alert)
		if err != nil {
			return err
		}
		messages[i] = notify.Message{Envelope: e, Attempt: d.Attempts + 1, SentAt: models.Now()}
	}
	return notify.For(c.Service).Send(ctx, to, messages)
}

// target gathers a channel's secrets. One that cannot be read is worth another
// attempt; one that is missing is not.
func (a *Alerts) target(r store.Reader, c models.Channel, actor string) (notify.Target, error) {
	switch c.Service {
	case models.ServiceSlack:
		return a.bot(a.Config.Slack.APIURL, config.SlackBotToken, c.Target)
	case models.ServiceDiscord:
		return a.bot(a.Config.Discord.APIURL, config.DiscordBotToken, c.Target)
	case models.ServiceSlackDM:
		user, err := r.ChatUser(actor, models.ServiceSlack)
		if user == "" {
			return notify.Target{}, cmp.Or(err, errNotLinked)
		}
		return a.bot(a.Config.Slack.APIURL, config.SlackBotToken, user)
	}
	url, err := a.Vault.Get(c.URLName()).Value()
	if err != nil {
		return notify.Target{}, err
	}
	if err := models.CheckChannelURL(url); err != nil {
		return notify.Target{}, &notify.Error{Reason: err.Error(), Permanent: true}
	}
	secret, err := a.Vault.Get(c.SecretName()).Value()
	return notify.Target{URL: url, Secret: secret}, err
}

func (a *Alerts) bot(api, tokenName, channel string) (notify.Target, error) {
	token, err := a.Vault.Get(tokenName).Value()
	if err == nil && token == "" {
		err = &notify.Error{Reason: tokenName + " is not set", Permanent: true}
	}
	return notify.Target{URL: api, Secret: token, Channel: channel}, err
}

// AdoptConfiguredWebhook gives the webhook that the configuration names a
// channel, or removes the channel once it names none.
func (a *Alerts) AdoptConfiguredWebhook(ctx context.Context) error {
	return a.Store.Write(ctx, func(tx *store.Tx) error {
		if !a.Config.Notify.Webhook.URL.Configured() {
			return tx.DeleteChannel(models.ConfiguredChannel)
		}
		c, err := tx.Channel(models.ConfiguredChannel)
		if models.CodeOf(err) == models.NotFound {
			c = models.Channel{ID: models.ConfiguredChannel, Name: "Configured webhook", Service: models.ServiceWebhook}
			c.Projects, c.Kinds = []string{}, []models.AlertKind{}
		} else if err != nil {
			return err
		}
		if _, err := a.target(tx.Reader, c, ""); err != nil {
			a.Log.Error("BDX_NOTIFY_WEBHOOK_URL cannot be used", "error", err)
		}
		return tx.ReviveChannel(&c) // the restart may have been to mend it
	})
}
