package models

import "time"

// The workflows of alerts.
const (
	// DeliverAlertsWorkflow sends what waits for the channel whose id it shares.
	DeliverAlertsWorkflow = "DeliverAlerts"
	// TestChannelWorkflow takes a ChannelTest, and returns why it failed or "".
	TestChannelWorkflow = "TestChannel"
	// DigestWorkflow raises a digest. A Temporal Schedule starts it.
	DigestWorkflow = "Digest"
)

// ChannelTest asks for a test message.
type ChannelTest struct {
	ChannelID string `json:"channel_id"`
	Actor     string `json:"actor"`
}

// DeliveryStatus is where a delivery stands.
type DeliveryStatus string

// The statuses of a delivery.
const (
	DeliveryPending DeliveryStatus = "pending"
	DeliverySent    DeliveryStatus = "sent"
	DeliveryFailed  DeliveryStatus = "failed"  // until it is resent or dismissed
	DeliverySkipped DeliveryStatus = "skipped" // dismissed, or there is nobody to send it to
)

// DeliveryPatience is how long a delivery is tried for.
const DeliveryPatience = 72 * time.Hour

// retryWaits are the waits after each failed attempt; the last one repeats.
var retryWaits = []time.Duration{
	500 * time.Millisecond, 2 * time.Second, 8 * time.Second,
	30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute,
}

// quickAttempts is the first attempt and its three quick retries.
const quickAttempts = 4

// Delivery is one alert on its way to one channel.
type Delivery struct {
	ID        string `json:"id"`
	AlertID   string `json:"-"`
	Alert     Alert  `json:"alert"`
	ChannelID string `json:"channel_id"`

	Status   DeliveryStatus `json:"status"`
	Attempts int            `json:"attempts"`
	Error    string         `json:"error,omitempty"` // why the last attempt failed

	DueAt     time.Time `json:"due_at"` // of the next attempt, while pending
	GiveUpAt  time.Time `json:"-"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Queue makes the delivery due now, with all of its attempts before it.
func (d *Delivery) Queue(now time.Time) {
	d.Status, d.Attempts, d.DueAt, d.GiveUpAt = DeliveryPending, 0, now, now.Add(DeliveryPatience)
}

// Settle records an attempt that needs no other.
func (d *Delivery) Settle(status DeliveryStatus, reason string) {
	d.Status, d.Error = status, reason
	d.Attempts++
}

// Postpone records a failed attempt, and plans the next unless time has run
// out. It reports whether the quick tries are spent.
func (d *Delivery) Postpone(now time.Time, reason string) (spent bool) {
	d.DueAt = now.Add(retryWaits[min(d.Attempts, len(retryWaits)-1)])
	if d.Settle(DeliveryPending, reason); !now.Before(d.GiveUpAt) {
		d.Status, d.Error = DeliveryFailed, "gave up after 72 hours: "+reason
	}
	return d.Attempts >= quickAttempts
}
