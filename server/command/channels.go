package command

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

const (
	maxChannels    = 50
	maxChannelName = 80
)

// channelTargets says how each bot's channels are named.
var channelTargets = map[models.Service]struct {
	pattern *regexp.Regexp
	want    string
}{
	models.ServiceSlack:   {regexp.MustCompile(`^#?[\w.[:^ascii:]-]{1,80}$`), "a Slack channel's id or name, such as C0123456789 or #builds"},
	models.ServiceDiscord: {regexp.MustCompile(`^[0-9]{17,20}$`), "a Discord channel's id, which has 17 to 20 digits"},
}

// SaveChannel adds a channel if id is "", and otherwise replaces it and tries
// at once what waits for it.
func (s *Service) SaveChannel(ctx context.Context, by models.Caller, id string, in api.ChannelInput) (_ api.Channel, err error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return api.Channel{}, err
	}
	r := s.Store.Read(ctx)
	c := models.Channel{ID: models.NewID("ch"), Service: models.Service(strings.ToLower(string(in.Service)))}
	if id != "" {
		if c, err = r.Channel(id); err != nil {
			return api.Channel{}, err
		}
	}
	in.URL, in.Secret = strings.TrimSpace(in.URL), strings.TrimSpace(in.Secret)
	if err := cmp.Or(checkAddress(&c, in, id == ""), routeChannel(r, &c, in)); err != nil {
		return api.Channel{}, err
	}
	// The secrets go first, so that no alert finds the channel without them.
	for name, value := range map[string]string{c.URLName(): in.URL, c.SecretName(): in.Secret} {
		if value != "" && err == nil {
			err = s.saveSecret(name, value)
		}
	}
	if err == nil {
		err = s.storeChannel(ctx, by, &c, in.Name, id == "")
	}
	if err != nil && id == "" {
		_ = s.forgetSecrets(c) // err says more
	}
	return s.channel(c), err
}

func (s *Service) storeChannel(ctx context.Context, by models.Caller, c *models.Channel, name string, isNew bool) error {
	c.Name = strings.Join(strings.Fields(s.Scrubber.Clean(name, maxChannelName)), " ")
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		others, err := tx.Channels()
		switch {
		case err != nil:
			return err
		case isNew && len(others) >= maxChannels:
			return models.Errorf(models.Conflict, "there may be at most %d channels", maxChannels)
		case slices.ContainsFunc(others, func(o models.Channel) bool { return o.ID != c.ID && strings.EqualFold(o.Name, c.Name) }):
			return models.Errorf(models.Conflict, "a channel is already named %q", c.Name)
		case !isNew && !slices.ContainsFunc(others, func(o models.Channel) bool { return o.ID == c.ID }):
			return models.Errorf(models.NotFound, "the channel has just been removed")
		}
		return cmp.Or(tx.ReviveChannel(c), s.audit(tx, by, "channel.save", c.ID, string(c.Service)+" "+c.Name))
	})
}

// checkAddress checks the input's name, service and address, and gives c its target.
func checkAddress(c *models.Channel, in api.ChannelInput, isNew bool) error {
	c.Target = strings.TrimSpace(in.Target)
	target, takesTarget := channelTargets[c.Service]
	switch length := utf8.RuneCountInString(strings.TrimSpace(in.Name)); {
	case length == 0 || length > maxChannelName:
		return models.Errorf(models.BadRequest, "name must have 1 to %d characters", maxChannelName)
	case !slices.Contains(models.Services, c.Service):
		return models.Errorf(models.BadRequest, "service must be one of %v", models.Services)
	case in.Service != "" && !strings.EqualFold(string(in.Service), string(c.Service)):
		return models.Errorf(models.BadRequest, "a channel's service cannot change; add another channel")
	case takesTarget && !target.pattern.MatchString(c.Target):
		return models.Errorf(models.BadRequest, "target must be %s", target.want)
	case !takesTarget && c.Target != "":
		return models.Errorf(models.BadRequest, "a %s channel takes no target", c.Service)
	case !c.Service.TakesURL() && in.URL != "":
		return models.Errorf(models.BadRequest, "a %s channel takes no url", c.Service)
	case c.Service != models.ServiceWebhook && in.Secret != "":
		return models.Errorf(models.BadRequest, "a %s channel takes no secret", c.Service)
	case c.Service.TakesURL() && (isNew || in.URL != ""):
		return models.CheckChannelURL(in.URL)
	}
	return nil
}

// routeChannel gives c the input's projects and kinds. A project that has since
// been unlinked may stay.
func routeChannel(r store.Reader, c *models.Channel, in api.ChannelInput) error {
	projects, kinds := []string{}, []models.AlertKind{}
	for _, id := range in.Projects {
		if id = strings.ToLower(strings.TrimSpace(id)); slices.Contains(projects, id) {
			continue
		}
		if _, err := r.Project(id); err != nil && !slices.Contains(c.Projects, id) {
			return err
		}
		projects = append(projects, id)
	}
	for _, kind := range in.Kinds {
		if kind = models.AlertKind(strings.ToUpper(strings.TrimSpace(string(kind)))); !slices.Contains(models.AlertKinds, kind) {
			return models.Errorf(models.BadRequest, "kinds may hold only %v", models.AlertKinds)
		} else if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	c.Projects, c.Kinds = projects, kinds
	return nil
}

// RemoveChannel deletes a channel, with its secrets and its deliveries.
func (s *Service) RemoveChannel(ctx context.Context, by models.Caller, id string) (api.Channel, error) {
	var c models.Channel
	err := s.asAdmin(ctx, by, func(tx *store.Tx) (err error) {
		if c, err = tx.Channel(id); err != nil {
			return err
		}
		if id == models.ConfiguredChannel {
			return models.Errorf(models.Conflict, "this channel comes from BDX_NOTIFY_WEBHOOK_URL; unset that to remove it")
		}
		return cmp.Or(tx.DeleteChannel(id), s.audit(tx, by, "channel.remove", id, c.Name))
	})
	if err != nil {
		return api.Channel{}, err
	}
	return s.channel(c), s.forgetSecrets(c)
}

// TestChannel sends a test message. If it does not arrive, the error says why.
func (s *Service) TestChannel(ctx context.Context, by models.Caller, id string) (api.Channel, error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return api.Channel{}, err
	}
	c, err := s.Store.Read(ctx).Channel(id)
	if err != nil {
		return api.Channel{}, err
	}
	var failure string
	if err = s.Workflows.Call(ctx, models.TestChannelWorkflow, models.ChannelTest{ChannelID: id, Actor: by.Name}, &failure); failure != "" {
		err = models.Errorf(models.Conflict, "the test was not delivered: %s", failure)
	}
	return s.channel(c), err
}

func (s *Service) channel(c models.Channel) api.Channel {
	return api.Channel{Channel: c, Signed: s.Vault.Origin(c.SecretName()) != ""}
}

func (s *Service) forgetSecrets(c models.Channel) (err error) {
	for _, name := range []string{c.URLName(), c.SecretName()} {
		if s.Vault.Origin(name) != "" {
			err = cmp.Or(err, s.Vault.Save(name, ""))
		}
	}
	return err
}
