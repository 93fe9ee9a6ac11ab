package store

import (
	"time"

	"bdx/models"
)

// TopicPlugins fires when a plugin is installed, switched or removed.
const TopicPlugins Topic = "plugins"

// pluginCallLife is far longer than anyone waits for a chat command.
const pluginCallLife = 10 * time.Minute

// Plugins returns the installed plugins, by name.
func (r Reader) Plugins() (models.Plugins, error) { return find[models.Plugin](r.db.Order("name")) }

// SavePlugin stores a plugin and its panels, in place of any of its name.
func (tx *Tx) SavePlugin(p models.Plugin, panels []models.PluginPanel) error {
	if err := tx.DeletePlugin(p.Name); err != nil {
		return err
	}
	if err := tx.db.Create(&p).Error; err != nil || len(panels) == 0 {
		return err
	}
	return tx.db.Create(panels).Error
}

// EnablePlugin switches a plugin on or off.
func (tx *Tx) EnablePlugin(name string, enabled bool) error {
	tx.Notify(TopicPlugins, TopicPolicy)
	return tx.db.Model(&models.Plugin{}).Where("name = ?", name).Update("enabled", enabled).Error
}

// DeletePlugin forgets a plugin and its panels.
func (tx *Tx) DeletePlugin(name string) error {
	tx.Notify(TopicPlugins, TopicPolicy)
	return tx.db.Where("name = ?", name).Delete(&models.Plugin{}).Error
}

// PluginPanel returns an enabled plugin's panel, or NotFound.
func (r Reader) PluginPanel(name string) (models.PluginPanel, error) {
	query := r.db.Where("name = ? AND plugin IN (SELECT name FROM plugins WHERE enabled)", name)
	return take[models.PluginPanel](query, "no enabled plugin has the panel %.60q", name)
}

// PluginCall returns a call, or NotFound.
func (r Reader) PluginCall(id string) (models.PluginCall, error) {
	return take[models.PluginCall](r.db.Where("id = ?", id), "nobody is waiting for the command any more")
}

// SavePluginCall stores a call, or its outcome.
func (tx *Tx) SavePluginCall(call models.PluginCall) error { return tx.db.Save(&call).Error }

// DeletePluginCall forgets a call, and any that a crash has left behind.
func (tx *Tx) DeletePluginCall(id string) error {
	return tx.db.Where("id = ? OR created_at < ?", id, models.Now().Add(-pluginCallLife)).Delete(&models.PluginCall{}).Error
}
