package store

import (
	"time"

	"gorm.io/gorm"

	"bdx/models"
)

const (
	// TopicDeliveries fires when a delivery or a channel changes in any way.
	TopicDeliveries Topic = "deliveries"
	// TopicChannels fires when a channel or the digest's plan is edited.
	TopicChannels Topic = "channels"
)

// Channels returns every channel, oldest first.
func (r Reader) Channels() ([]models.Channel, error) {
	return find[models.Channel](r.db.Order("created_at"))
}

// Channel returns a channel, or NotFound.
func (r Reader) Channel(id string) (models.Channel, error) {
	return take[models.Channel](r.db.Where("id = ?", id), "no channel has the id %.40q", id)
}

// SaveChannel adds or replaces a channel.
func (tx *Tx) SaveChannel(c *models.Channel) error {
	tx.Notify(TopicDeliveries)
	return tx.upsert(c)
}

// DeleteChannel forgets a channel and its deliveries.
func (tx *Tx) DeleteChannel(id string) error {
	tx.Notify(TopicDeliveries, TopicChannels)
	return tx.db.Exec("DELETE FROM channels WHERE id = ?", id).Error
}

// ReviveChannel saves a channel that may have been mended, and makes what
// waits for it due now.
func (tx *Tx) ReviveChannel(c *models.Channel) error {
	c.PausedUntil, c.Failures = time.Time{}, nil
	tx.Notify(TopicChannels)
	if err := tx.SaveChannel(c); err != nil {
		return err
	}
	return tx.pendingFor(c.ID).Update("due_at", models.Now()).Error
}

// DueChannels returns the ids of the channels that have something to send now.
func (r Reader) DueChannels() (ids []string, err error) {
	now := models.Now()
	err = r.db.Raw(`SELECT id FROM channels WHERE paused_until <= ? AND EXISTS
		(SELECT 1 FROM deliveries WHERE status = 'pending' AND channel_id = channels.id AND due_at <= ?)`, now, now).Scan(&ids).Error
	return ids, err
}

// DueDeliveries returns the oldest of a channel's deliveries that are due.
func (r Reader) DueDeliveries(channelID string, limit int) ([]models.Delivery, error) {
	return find[models.Delivery](r.pendingFor(channelID).Joins("Alert").Where("due_at <= ?", models.Now()).Order("give_up_at").Limit(limit))
}

// NextDue returns when a channel's next delivery is due; zero if none is pending.
func (r Reader) NextDue(channelID string) (time.Time, error) {
	next, err := find[models.Delivery](r.pendingFor(channelID).Order("due_at").Limit(1))
	if len(next) == 0 {
		return time.Time{}, err
	}
	return next[0].DueAt, nil
}

func (r Reader) pendingFor(channelID string) *gorm.DB {
	return r.db.Model(&models.Delivery{}).Where("status = 'pending' AND channel_id = ?", channelID)
}

// Delivery returns a delivery with its alert, or NotFound.
func (r Reader) Delivery(id string) (models.Delivery, error) {
	return take[models.Delivery](r.db.Joins("Alert").Where("deliveries.id = ?", id), "no delivery has the id %.40q", id)
}

// Deliveries returns the latest deliveries that have the status, or any if it is "".
func (r Reader) Deliveries(status models.DeliveryStatus, limit int) ([]models.Delivery, error) {
	return find[models.Delivery](r.db.Joins("Alert").Where(&models.Delivery{Status: status}).Order("updated_at DESC").Limit(limit))
}

// CountDeliveries counts the deliveries that have a status.
func (r Reader) CountDeliveries(status models.DeliveryStatus) (int, error) {
	return count(r.db.Model(&models.Delivery{}).Where("status = ?", status))
}

// UpdateDelivery saves how a delivery stands.
func (tx *Tx) UpdateDelivery(d *models.Delivery) error {
	tx.Notify(TopicDeliveries)
	return tx.db.Select("status", "attempts", "error", "due_at", "give_up_at").Updates(d).Error
}

// RequeueFailedDeliveries makes every failed delivery due now.
func (tx *Tx) RequeueFailedDeliveries() error {
	var queued models.Delivery
	queued.Queue(models.Now())
	tx.Notify(TopicDeliveries)
	return tx.db.Select("status", "attempts", "due_at", "give_up_at").Where("status = 'failed'").Updates(&queued).Error
}
