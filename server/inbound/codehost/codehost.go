// Package codehost receives the webhooks of GitHub, GitLab and Bitbucket. It
// knows a pull request by its repository and number, never by its branch, and
// ignores those from forks.
package codehost

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/server/inbound"
)

// Commands is what a webhook acts through.
type Commands interface {
	Once(ctx context.Context, delivery string, handle func(context.Context) error) error
	HearOfPullRequest(ctx context.Context, e models.PullRequestEvent) error
}

// dialect is how one kind of host delivers.
type dialect struct {
	verify func(header http.Header, body []byte, secret string) error
	// parse returns nothing for an event that is of no interest.
	parse func(header http.Header, body []byte) ([]models.PullRequestEvent, error)
	// idHeaders name a delivery. The first that is present counts.
	idHeaders []string
}

var dialects = map[string]dialect{
	config.KindGitHub:    {hubSignature("X-Hub-Signature-256"), parseGitHub, []string{"X-GitHub-Delivery"}},
	config.KindGitLab:    {verifyGitLab, parseGitLab, []string{"Webhook-Id", "Idempotency-Key"}},
	config.KindBitbucket: {hubSignature("X-Hub-Signature"), parseBitbucket, []string{"X-Request-UUID", "X-Request-Id"}},
}

// Hook returns the route of a kind of host.
func Hook(kind string, secret func() string, commands Commands) inbound.Hook {
	d := dialects[kind]
	open := func(header http.Header, body []byte, secret string) (inbound.Delivery, error) {
		if err := d.verify(header, body, secret); err != nil {
			return inbound.Delivery{}, err
		}
		events, err := d.parse(header, body)
		if err != nil || len(events) == 0 {
			return inbound.Fixed(nil), err
		}
		return deliver(commands, kind, d.deliveryID(kind, header), events), nil
	}
	return inbound.Hook{Path: "/echo/" + kind + "/webhook", Secret: secret, Open: open}
}

func (d dialect) deliveryID(kind string, header http.Header) string {
	for _, name := range d.idHeaders {
		if id := header.Get(name); id != "" {
			return kind + ":" + id
		}
	}
	return models.NewID(kind) // an older GitLab names none
}

func deliver(commands Commands, kind, id string, events []models.PullRequestEvent) inbound.Delivery {
	return inbound.Delivery{ID: id, From: kind, Handle: func(ctx context.Context) (any, error) {
		err := commands.Once(ctx, id, func(ctx context.Context) (err error) {
			for _, e := range events {
				e.Host = kind
				err = errors.Join(err, commands.HearOfPullRequest(ctx, e))
			}
			return err
		})
		if errors.Is(err, store.ErrRepeated) {
			err = nil
		}
		return nil, err
	}}
}

func hubSignature(name string) func(http.Header, []byte, string) error {
	return func(header http.Header, body []byte, secret string) error {
		return inbound.CheckHMAC(header.Get(name), "sha256=", secret, body)
	}
}

func decode(body []byte, payload any) error {
	if json.Unmarshal(body, payload) != nil {
		return models.Errorf(models.BadRequest, "the body is not the JSON of this event")
	}
	return nil
}
