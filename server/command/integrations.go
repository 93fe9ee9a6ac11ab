package command

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"bdx/config"
	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

const shownDeliveries = 50

// Integrations returns how alerts are set up, and the latest deliveries.
func (s *Service) Integrations(ctx context.Context, by models.Caller) (api.Integrations, error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return api.Integrations{}, err
	}
	r, all := s.Store.Read(ctx), api.Integrations{Channels: []api.Channel{}}
	channels, err := r.Channels()
	for _, c := range channels {
		all.Channels = append(all.Channels, s.channel(c))
	}
	for _, name := range config.ConsoleSecrets {
		all.Secrets = append(all.Secrets, s.secretState(name))
	}
	all.CodeHosts = s.codeHosts()
	var errs [4]error
	all.Digest, errs[0] = r.DigestPlan()
	all.Failed, errs[1] = r.Deliveries(models.DeliveryFailed, shownDeliveries)
	all.FailedTotal, errs[2] = r.CountDeliveries(models.DeliveryFailed)
	all.Recent, errs[3] = r.Deliveries("", shownDeliveries)
	return all, cmp.Or(err, errors.Join(errs[:]...))
}

// SetSecret replaces one of the console's secrets, or deletes it if value is "".
func (s *Service) SetSecret(ctx context.Context, by models.Caller, name, value string) (api.SecretState, error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return api.SecretState{}, err
	}
	if names := s.consoleSecrets(); !slices.Contains(names, name) {
		return api.SecretState{}, models.Errorf(models.NotFound, "the console saves only these secrets: %v", names)
	}
	if err := s.saveSecret(name, value); err != nil {
		return api.SecretState{}, err
	}
	state := s.secretState(name)
	return state, s.Store.Write(ctx, func(tx *store.Tx) error {
		tx.Notify(store.TopicChannels)
		return s.audit(tx, by, "secret.set", name, cmp.Or(string(state.Origin), "deleted"))
	})
}

func (s *Service) secretState(name string) api.SecretState {
	return api.SecretState{Name: name, Origin: s.Vault.Origin(name)}
}

func (s *Service) saveSecret(name, value string) error {
	err := s.Vault.Save(name, value)
	if refused, ok := errors.AsType[config.RefusedError](err); ok {
		return models.Errorf(models.BadRequest, "%s", refused)
	}
	return err
}

// SetDigestPlan changes when the digest is sent.
func (s *Service) SetDigestPlan(ctx context.Context, by models.Caller, plan models.DigestPlan) (models.DigestPlan, error) {
	plan, invalid := plan.Checked()
	return plan, s.asAdmin(ctx, by, func(tx *store.Tx) error {
		if invalid != nil {
			return invalid
		}
		return cmp.Or(tx.SetDigestPlan(plan), s.audit(tx, by, "digest.set", "", plan.Day+" "+plan.Clock+" "+plan.TimeZone))
	})
}

// Resend gives a failed delivery another 72 hours. One in any other state is
// returned as it is.
func (s *Service) Resend(ctx context.Context, by models.Caller, deliveryID string) (models.Delivery, error) {
	return s.answerFailure(ctx, by, deliveryID, "delivery.resend", func(d *models.Delivery) { d.Queue(models.Now()) })
}

// DismissDelivery gives up on a failed delivery. One in any other state is
// returned as it is.
func (s *Service) DismissDelivery(ctx context.Context, by models.Caller, deliveryID string) (models.Delivery, error) {
	return s.answerFailure(ctx, by, deliveryID, "delivery.dismiss", func(d *models.Delivery) { d.Status = models.DeliverySkipped })
}

func (s *Service) answerFailure(ctx context.Context, by models.Caller, id, action string, change func(*models.Delivery)) (d models.Delivery, err error) {
	err = s.asAdmin(ctx, by, func(tx *store.Tx) (err error) {
		if d, err = tx.Delivery(id); err != nil || d.Status != models.DeliveryFailed {
			return err
		}
		change(&d)
		return cmp.Or(tx.UpdateDelivery(&d), s.audit(tx, by, action, id, ""))
	})
	return d, err
}

// ResendAll resends every failed delivery.
func (s *Service) ResendAll(ctx context.Context, by models.Caller) error {
	return s.asAdmin(ctx, by, func(tx *store.Tx) error {
		return cmp.Or(tx.RequeueFailedDeliveries(), s.audit(tx, by, "delivery.resend", "all", ""))
	})
}
