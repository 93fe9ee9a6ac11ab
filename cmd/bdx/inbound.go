package main

import (
	"context"

	"bdx/config"
	"bdx/server/inbound"
	"bdx/server/inbound/chat"
	"bdx/server/inbound/discord"
	"bdx/server/inbound/slack"
)

// wireInbound lets outside services reach bdx. A later step may add hooks to
// a.inbound, and commands to a.chat.
func (a *app) wireInbound(context.Context) error {
	a.chat = &chat.Router{Commands: a.commands, Log: a.log}
	slackApp := &slack.App{
		Router: a.chat, API: a.cfg.Slack.APIURL,
		SigningSecret: a.secret(config.SlackSigningSecret), AppToken: a.secret(config.SlackAppToken),
	}
	discordApp := &discord.App{
		Router: a.chat, API: a.cfg.Discord.APIURL,
		PublicKey: a.secret(config.DiscordPublicKey), BotToken: a.secret(config.DiscordBotToken),
	}
	a.inbound = &inbound.Server{
		Config: a.cfg.Inbound, Commands: a.commands, Serve: a.serveUntil, Log: a.log,
		Hooks:       append(slackApp.Hooks(), discordApp.Hook()),
		Connections: []inbound.Connection{slackApp.Socket(), a.connectAlone(discordApp.Gateway()), discordApp.Registration()},
	}
	a.commands.InboundStatus = a.inbound.Status
	if a.workerOnly {
		return nil
	}
	a.services = append(a.services, func(ctx context.Context) error {
		a.inbound.Run(ctx, func() <-chan struct{} { return a.inboundChanges(ctx) })
		a.chat.Wait()
		return nil
	})
	return nil
}

// connectAlone keeps a connection to one server of a cluster. Discord sends each
// command to every connection, and takes only the first answer.
func (a *app) connectAlone(c inbound.Connection) inbound.Connection {
	run := c.Run
	c.Run = func(ctx context.Context, key string, up func()) error {
		return a.alone(c.Name, func(ctx context.Context) error { return run(ctx, key, up) })(ctx)
	}
	return c
}

// secret returns what reads a secret's present value, or "" if it has none.
func (a *app) secret(name string) func() string {
	if _, err := a.vault.Get(name).Value(); err != nil {
		a.log.Error("a secret cannot be read, so what needs it is off", "secret", name, "error", err)
	}
	return func() string {
		value, _ := a.vault.Get(name).Value()
		return value
	}
}
