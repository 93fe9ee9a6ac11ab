package activities

import (
	"context"
	"errors"
	"slices"
	"time"

	"bdx/activities/notify"
	"bdx/models"
	"bdx/models/store"
)

const (
	// shortWait is the longest wait that Deliver sits out itself, and how long it
	// waits for more to send, so that a burst shares one activity.
	shortWait = 2 * time.Second
	// stint bounds one Deliver, so that its workflow can continue as new.
	stint = time.Minute
)

// Backlog is what a channel has left to send.
type Backlog struct {
	Empty bool          `json:"empty,omitempty"`
	DueIn time.Duration `json:"due_in,omitempty"`
}

// Deliver sends a channel what is due, oldest first, until it would have to wait.
func (a *Alerts) Deliver(ctx context.Context, channelID string) (Backlog, error) {
	go Heartbeat(ctx)
	changed, stop := a.Store.Subscribe(store.TopicDeliveries)
	defer stop()
	for began := time.Now(); time.Since(began) < stint; {
		backlog, err := a.SendDue(ctx, channelID)
		if models.CodeOf(err) == models.NotFound {
			return Backlog{Empty: true}, nil // the channel was removed
		}
		if err != nil || backlog.DueIn > shortWait {
			return backlog, err
		}
		wait := backlog.DueIn
		if backlog.Empty {
			wait = shortWait
		}
		select {
		case <-ctx.Done():
			return backlog, ctx.Err()
		case <-changed:
		case <-time.After(wait):
			if backlog.Empty {
				return backlog, nil
			}
		}
	}
	return Backlog{}, nil
}

// SendDue makes one attempt if one is due, and otherwise says when one will be.
func (a *Alerts) SendDue(ctx context.Context, channelID string) (Backlog, error) {
	r := a.Store.Read(ctx)
	c, err := r.Channel(channelID)
	if err != nil {
		return Backlog{}, err
	}
	due, err := r.DueDeliveries(c.ID, notify.For(c.Service).Batch)
	if err != nil {
		return Backlog{}, err
	}
	paused := time.Until(c.PausedUntil)
	if len(due) == 0 || paused > 0 {
		next, err := r.NextDue(c.ID)
		if next.IsZero() {
			return Backlog{Empty: true}, err
		}
		return Backlog{DueIn: max(time.Until(next), paused, 0)}, err
	}
	if actor := due[0].Alert.Actor; c.Service == models.ServiceSlackDM {
		due = slices.DeleteFunc(due, func(d models.Delivery) bool { return d.Alert.Actor != actor })
	}
	failure := a.send(ctx, c, due)
	if failure != nil && ctx.Err() != nil {
		return Backlog{}, ctx.Err() // which is no fault of the channel's
	}
	return Backlog{}, a.Store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		return a.recordAttempt(tx, c.ID, due, failure)
	})
}

func (a *Alerts) recordAttempt(tx *store.Tx, channelID string, batch []models.Delivery, failure error) error {
	c, err := tx.Channel(channelID)
	if err != nil {
		return err
	}
	now, reason, spent := models.Now(), a.reason(failure), false
	refused, ok := errors.AsType[*notify.Error](failure)
	if !ok {
		refused = &notify.Error{}
	}
	for _, d := range batch {
		switch {
		case failure == nil:
			d.Settle(models.DeliverySent, "")
		case errors.Is(failure, errNotLinked):
			d.Settle(models.DeliverySkipped, reason)
		case refused.Permanent:
			d.Settle(models.DeliveryFailed, reason)
		default:
			spent = d.Postpone(now, reason) || spent
		}
		if d.Status == models.DeliveryFailed {
			a.Log.Warn("an alert could not be delivered", "channel", c.Name, "alert", d.AlertID, "error", d.Error)
		}
		if err := tx.UpdateDelivery(&d); err != nil {
			return err
		}
	}
	if c.Pause(now.Add(max(notify.For(c.Service).Gap, refused.RetryAfter))); spent {
		c.CountFailure(now)
	}
	return tx.SaveChannel(&c)
}

// TestChannel sends a test message now, whatever holds the channel back, and
// returns why it failed or "".
func (a *Alerts) TestChannel(ctx context.Context, test models.ChannelTest) (string, error) {
	c, err := a.Store.Read(ctx).Channel(test.ChannelID)
	if err != nil {
		return "", err
	}
	return a.reason(a.send(ctx, c, []models.Delivery{{Alert: models.Alert{
		ID: models.NewID("ev"), Kind: models.TestAlert, Actor: test.Actor, CreatedAt: models.Now(),
		Title: c.Name, Text: "Alerts from bdx will arrive here.", Path: models.IntegrationsPage,
	}}})), nil
}

func (a *Alerts) reason(failure error) string {
	if failure == nil {
		return ""
	}
	return a.clean(failure.Error())
}
