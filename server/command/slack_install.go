package command

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"

	"bdx/config"
	"bdx/models"
)

// The pages that send an admin to Slack, and that Slack sends them back to.
const (
	SlackInstallPage  = models.IntegrationsPage + "/slack/install"
	SlackCallbackPage = models.IntegrationsPage + "/slack/callback"
)

const (
	slackScopes     = "commands,chat:write,chat:write.public,im:write"
	installPatience = 10 * time.Minute
	exchangeTimeout = 15 * time.Second
)

// SlackInstall puts the Slack app into a workspace by OAuth, which yields the
// bot token. An install that a restart interrupts is begun again.
type SlackInstall struct {
	Commands *Service
	APIURL   string

	begun sync.Map // an admin's name to their latest begunInstall
}

type begunInstall struct {
	state   string
	expires time.Time
}

// Begin returns the address at Slack where the admin consents.
func (i *SlackInstall) Begin(by models.Caller) (string, error) {
	app, err := i.app(by)
	if err != nil {
		return "", err
	}
	state := rand.Text()
	i.begun.Store(by.Name, begunInstall{state, time.Now().Add(installPatience)})
	return app.AuthCodeURL(state), nil
}

// Finish exchanges Slack's code for the bot token, and saves it. The state
// must be the one that Begin last gave the same admin, and serves once.
func (i *SlackInstall) Finish(ctx context.Context, by models.Caller, state, code string) error {
	app, err := i.app(by)
	if err != nil {
		return err
	}
	found, _ := i.begun.LoadAndDelete(by.Name)
	if begun, ok := found.(begunInstall); !ok || begun.state != state || time.Now().After(begun.expires) {
		return models.Errorf(models.Forbidden, "this install was not begun here, or has expired; begin it again")
	}
	if code == "" {
		return models.Errorf(models.BadRequest, "the install was declined in Slack")
	}
	ctx, cancel := context.WithTimeout(ctx, exchangeTimeout)
	defer cancel()
	token, err := app.Exchange(ctx, code)
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return models.Errorf(models.Conflict, "Slack refused the install: %.40s", cmp.Or(refused.ErrorCode, refused.Response.Status))
	} else if err != nil {
		return err
	}
	_, err = i.Commands.SetSecret(ctx, by, config.SlackBotToken, token.AccessToken)
	return err
}

func (i *SlackInstall) app(by models.Caller) (*oauth2.Config, error) {
	vault := i.Commands.Vault
	id, idErr := vault.Get(config.SlackClientID).Value()
	secret, secretErr := vault.Get(config.SlackClientSecret).Value()
	switch err := cmp.Or(by.Require(models.RoleAdmin), idErr, secretErr); {
	case err != nil:
		return nil, err
	case id == "" || secret == "":
		return nil, models.Errorf(models.Conflict, "save the Slack app's client id and client secret first")
	case vault.Origin(config.SlackBotToken) == config.FromConfiguration:
		return nil, models.Errorf(models.Conflict, "the configuration sets Slack's bot token, which outranks an installed one")
	}
	return &oauth2.Config{
		ClientID: id, ClientSecret: secret, Scopes: []string{slackScopes}, RedirectURL: i.Commands.Origin + SlackCallbackPage,
		Endpoint: oauth2.Endpoint{
			AuthURL:   strings.TrimSuffix(i.APIURL, "/api") + "/oauth/v2/authorize",
			TokenURL:  i.APIURL + "/oauth.v2.access",
			AuthStyle: oauth2.AuthStyleInHeader,
		},
	}, nil
}
