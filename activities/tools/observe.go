package tools

import (
	"bdx/models"
	"bdx/models/store"
)

// ObserveTaskMissions is the store.Observer that puts the session of a call's
// mission on the page as it starts, and wakes the call when the mission changes.
func ObserveTaskMissions(tx *store.Tx, before, m *models.Mission) error {
	if m.Operation != models.OpTask || m.Record == before.Record {
		return nil
	}
	tx.Notify(store.TopicTaskMissions)
	if m.AgentID == before.AgentID {
		return nil
	}
	err := showSession(tx, m)
	if models.CodeOf(err) == models.NotFound { // a follow-up can outlast the call and its page
		return nil
	}
	return err
}

func showSession(tx *store.Tx, m *models.Mission) error {
	c, err := tx.Call(m.IdempotencyKey[len(models.TaskKeyPrefix):])
	if err != nil {
		return err
	}
	_, err = tx.UpdateOutline(c.PageID, func(o *models.Outline) error {
		if i := o.Find(c.Result.BulletID); i >= 0 {
			b := o.Bullets[i]
			b.Text, b.Props.URL = "Devin session "+m.AgentID, m.AgentURL
			o.Replace(c.Owner, "session", i, b)
		}
		return nil
	})
	return err
}
