package store

import "bdx/models"

// eventRow keeps an event whole, as JSON, beside its key.
type eventRow struct {
	MissionID string
	Seq       int64
	Event     models.Event `gorm:"serializer:json"`
}

func (eventRow) TableName() string { return "events" }

// Turns returns a mission's conversation in order.
func (r Reader) Turns(missionID string) ([]models.Turn, error) {
	return find[models.Turn](r.db.Where("mission_id = ?", missionID).Order("seq"))
}

// Events returns up to limit of a mission's events that come after seq.
func (r Reader) Events(missionID string, after int64, limit int) ([]models.Event, error) {
	rows, err := find[eventRow](r.db.Where("mission_id = ? AND seq > ?", missionID, after).Order("seq").Limit(limit))
	events := make([]models.Event, len(rows))
	for i, row := range rows {
		events[i] = row.Event
	}
	return events, err
}

// AddTurn appends a turn to m, which must be inside UpdateMission.
func (tx *Tx) AddTurn(m *models.Mission, turn models.Turn) error {
	m.TurnSeq++
	turn.MissionID, turn.Seq = m.ID, m.TurnSeq
	return tx.db.Create(&turn).Error
}

// AddEvents appends events to the stream of m, which must be inside
// UpdateMission.
func (tx *Tx) AddEvents(m *models.Mission, events ...models.Event) error {
	if len(events) == 0 {
		return nil
	}
	rows := make([]eventRow, len(events))
	for i, event := range events {
		m.EventSeq++
		event.Seq = m.EventSeq
		rows[i] = eventRow{MissionID: m.ID, Seq: event.Seq, Event: event}
	}
	return tx.db.CreateInBatches(rows, 1000).Error
}
