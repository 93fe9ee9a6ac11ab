package store

import "bdx/models"

// TopicTerminals fires when a terminal's row changes, or a host comes or goes.
const TopicTerminals Topic = "terminals"

const noTerminal = "no terminal has the id %.40q"

// Terminal returns a terminal, or NotFound.
func (r Reader) Terminal(id string) (models.Terminal, error) {
	return take[models.Terminal](r.db.Where("id = ?", id), noTerminal, id)
}

// LatestTerminal returns the last respawn of a terminal, or else itself.
func (r Reader) LatestTerminal(id string) (models.Terminal, error) {
	const chain = "id = ? OR respawn_of = (SELECT COALESCE(NULLIF(respawn_of, ''), id) FROM terminals WHERE id = ?)"
	return take[models.Terminal](r.db.Where(chain, id, id).Order("created_at DESC"), noTerminal, id)
}

// LiveTerminals returns the ids of a server's terminals that have not ended.
func (r Reader) LiveTerminals(server string) (ids []string, err error) {
	err = r.db.Model(&models.Terminal{}).Where("ended_at IS NULL AND server = ?", server).Pluck("id", &ids).Error
	return ids, err
}

// Terminals returns a window on all terminals, the live ones first and then the
// newest, and how many there are.
func (r Reader) Terminals(w models.Window) ([]models.Terminal, int, error) {
	return window[models.Terminal](r.db, "ended_at IS NULL DESC, created_at DESC", w)
}

// CreateTerminal stores a terminal, unless it is invalid or too many are live.
func (tx *Tx) CreateTerminal(t *models.Terminal) error {
	if err := t.Validate(); err != nil {
		return err
	}
	live, err := count(tx.db.Model(&models.Terminal{}).Where("ended_at IS NULL AND NOT unreachable"))
	if err != nil {
		return err
	}
	if live >= models.MaxTerminals {
		return models.Errorf(models.Conflict, "%d terminals are open already; kill one first", live)
	}
	t.CreatedAt = models.Now()
	tx.Notify(TopicTerminals)
	return tx.db.Create(t).Error
}

// UpdateTerminal applies change to a terminal that has not ended.
func (tx *Tx) UpdateTerminal(id string, change func(*models.Terminal)) error {
	t, err := tx.Terminal(id)
	if err != nil || t.Ended() {
		return err
	}
	if change(&t); t.Ended() {
		if err := tx.CloseApproval(t.Subject()); err != nil {
			return err
		}
	}
	tx.Notify(TopicTerminals)
	return tx.db.Save(&t).Error
}

// KillTerminal asks for a terminal to be ended. If it may have started, its row
// ends only once its processes have.
func (tx *Tx) KillTerminal(id, by string) error {
	return tx.UpdateTerminal(id, func(t *models.Terminal) {
		if t.KilledBy = by; t.State == models.TerminalWaiting || t.State == models.TerminalQueued {
			t.End(models.TerminalRefused, "was killed by "+by+" before it started")
		}
	})
}
