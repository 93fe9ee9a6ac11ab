package command

import (
	"context"
	"slices"

	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

// HearOfPullRequest takes a code host's word on a pull request, which the
// caller has verified. News of one that bdx does not follow, or that it has
// heard before, changes nothing.
func (s *Service) HearOfPullRequest(ctx context.Context, e models.PullRequestEvent) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		followed, err := tx.PullRequestsAbout(e)
		for _, p := range followed {
			_, err := tx.UpdatePullRequest(p.ID, func(_ *store.Tx, p *models.PullRequest, m *models.Mission) error {
				before := p.State
				if e.State != "" {
					p.Learn(e.State)
				}
				if p.State != before || p.State == models.PROpen && m.Landing == models.LandByAutopilot {
					p.Wake()
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		return err
	})
}

func (s *Service) codeHosts() []api.CodeHost {
	hosts := []api.CodeHost{}
	for _, h := range s.Config.CodeHosts() {
		hosts = append(hosts, api.CodeHost{
			Label: h.Label, URL: h.URL.String(), Token: s.secretState(h.Token), WebhookSecret: s.secretState(h.WebhookSecret),
		})
	}
	return hosts
}

// consoleSecrets names the secrets that an admin may save.
func (s *Service) consoleSecrets() []string {
	names := slices.Clone(config.ConsoleSecrets)
	for _, h := range s.Config.CodeHosts() {
		names = append(names, h.Token, h.WebhookSecret)
	}
	return names
}
