package slack

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"

	"github.com/gin-gonic/gin/binding"

	"bdx/models"
	"bdx/server/inbound"
)

var errMalformed = models.Errorf(models.BadRequest, "the body is not a Slack command or interaction")

// Hooks returns the routes that Slack posts to.
func (a *App) Hooks() []inbound.Hook {
	return []inbound.Hook{
		{Path: "/echo/slack/commands", Secret: a.SigningSecret, Open: a.open},
		{Path: "/echo/slack/interactivity", Secret: a.SigningSecret, Open: a.open},
	}
}

// open goes by what the body holds, so that it does no harm to swap the two
// addresses in the app's settings.
func (a *App) open(header http.Header, body []byte, secret string) (inbound.Delivery, error) {
	if err := verify(header, body, secret); err != nil {
		return inbound.Delivery{}, err
	}
	var probe struct {
		Challenge string `json:"challenge,omitempty"`
	}
	if json.Unmarshal(body, &probe) == nil {
		return inbound.Fixed(probe), nil
	}
	form, err := url.ParseQuery(string(body))
	var command slashCommand
	var click interaction
	switch {
	case err != nil:
	case form.Has("ssl_check"):
		return inbound.Fixed(nil), nil
	case form.Has("payload"):
		if json.Unmarshal([]byte(form.Get("payload")), &click) == nil {
			return a.click(click)
		}
	case binding.MapFormWithTag(&command, form, "form") == nil:
		return a.command(command)
	}
	return inbound.Delivery{}, errMalformed
}

func verify(header http.Header, body []byte, secret string) error {
	timestamp := header.Get("X-Slack-Request-Timestamp")
	signed := slices.Concat([]byte("v0:"+timestamp+":"), body)
	if err := inbound.CheckHMAC(header.Get("X-Slack-Signature"), "v0=", secret, signed); err != nil {
		return err
	}
	return inbound.CheckTime(timestamp)
}
