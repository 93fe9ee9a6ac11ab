package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
	"bdx/server/command"
)

var serviceLabels = map[models.Service]string{
	models.ServiceWebhook:        "Webhook",
	models.ServiceSlack:          "Slack bot",
	models.ServiceSlackDM:        "Slack direct messages",
	models.ServiceSlackWebhook:   "Slack webhook",
	models.ServiceDiscord:        "Discord bot",
	models.ServiceDiscordWebhook: "Discord webhook",
	models.ServiceTeams:          "Teams",
}

var kindLabels = map[models.AlertKind]string{
	models.TaskFailed:   "Failures",
	models.RunComplete:  "Finished runs",
	models.NeedsYou:     "What needs you",
	models.WeeklyDigest: "The digest",
}

type integrationsView struct {
	api.Integrations
	Inbound   api.Inbound
	Forms     []channelForm // of the channels
	NewForms  []channelForm // one for each service
	Days      []string
	LocalZone string
	// SlackRedirect is what the Slack app must list as a redirect URL.
	SlackRedirect string
}

// channelForm is the dialog that edits a channel, or adds one if its ID is "".
type channelForm struct {
	api.Channel
	Label                       string
	ProjectChoices, KindChoices []routeChoice
}

type routeChoice struct {
	Value, Label string
	Chosen       bool
}

// Configured reports whether the channel's address is a setting.
func (f channelForm) Configured() bool { return f.ID == models.ConfiguredChannel }

// Routing says in words what the channel gets.
func (f channelForm) Routing() string {
	what := "Everything"
	if len(f.Kinds) > 0 {
		var kinds []string
		for _, kind := range f.Kinds {
			kinds = append(kinds, strings.ToLower(kindLabels[kind]))
		}
		what = words(strings.Join(kinds, ", "))
	}
	if len(f.Projects) > 0 {
		what += " in " + strings.Join(f.Projects, ", ")
	}
	return what
}

// ChannelName returns the name of the channel with the id.
func (v integrationsView) ChannelName(id string) string {
	for _, c := range v.Channels {
		if c.ID == id {
			return c.Name
		}
	}
	return ""
}

// secretRow is the form that saves one secret.
type secretRow struct {
	api.SecretState
	Label string
}

// Secret labels a name such as slack.bot_token as "Slack bot token".
func (integrationsView) Secret(s api.SecretState) secretRow {
	return secretRow{s, words(strings.ReplaceAll(s.Name, ".", " "))}
}

// HostSecret labels one of a code host's secrets.
func (integrationsView) HostSecret(h api.CodeHost, what string, s api.SecretState) secretRow {
	return secretRow{s, h.Label + " " + what + " for " + h.URL}
}

func newChannelForm(c api.Channel, projects []api.Project) channelForm {
	f, ids := channelForm{Channel: c, Label: serviceLabels[c.Service]}, slices.Clone(c.Projects)
	for _, p := range projects {
		ids = append(ids, p.ID)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		f.ProjectChoices = append(f.ProjectChoices, routeChoice{id, id, slices.Contains(c.Projects, id)})
	}
	for _, kind := range models.AlertKinds {
		f.KindChoices = append(f.KindChoices, routeChoice{string(kind), kindLabels[kind], slices.Contains(c.Kinds, kind)})
	}
	return f
}

func (s *Site) integrationRoutes(r gin.IRouter) {
	r.GET(models.IntegrationsPage, page(s, "integrations.html", s.integrations))
	r.GET(command.SlackInstallPage, func(c *gin.Context) {
		consent, err := s.SlackInstall.Begin(s.Caller(c))
		if err != nil {
			s.Fail(c, err)
			return
		}
		c.Redirect(http.StatusSeeOther, consent)
	})
	r.GET(command.SlackCallbackPage, func(c *gin.Context) {
		if err := s.SlackInstall.Finish(c.Request.Context(), s.Caller(c), c.Query("state"), c.Query("code")); err != nil {
			s.Fail(c, err)
			return
		}
		c.Redirect(http.StatusSeeOther, models.IntegrationsPage)
	})
}

func (s *Site) integrations(c *gin.Context, f *frame) (v integrationsView, err error) {
	f.Title, f.Topics = "Integrations", []store.Topic{store.TopicDeliveries, store.TopicChannels}
	v = integrationsView{Days: models.DigestDays, LocalZone: config.LocalZone(), SlackRedirect: s.Commands.Origin + command.SlackCallbackPage}
	if v.Integrations, err = s.Commands.Integrations(c.Request.Context(), s.Caller(c)); err != nil {
		return v, err
	}
	if v.Inbound, err = s.Commands.Inbound(s.Caller(c)); err != nil {
		return v, err
	}
	catalog, err := s.Commands.Projects(c.Request.Context(), s.Caller(c))
	for _, channel := range v.Channels {
		v.Forms = append(v.Forms, newChannelForm(channel, catalog.Projects))
	}
	for _, service := range models.Services {
		v.NewForms = append(v.NewForms, newChannelForm(api.Channel{Channel: models.Channel{Service: service}}, catalog.Projects))
	}
	return v, err
}
