package store

import (
	"time"

	"gorm.io/gorm"

	"bdx/models"
)

// TopicPlugins fires when a plugin is installed, switched or removed.
const TopicPlugins Topic = "plugins"

// pluginCallLife is far longer than anyone waits for a chat command.
const pluginCallLife = 10 * time.Minute

// Plugins returns the installed plugins, by name.
func (r Reader) Plugins() (models.Plugins, error) { return find[models.Plugin](r.db.Order("name")) }

// SavePlugin stores a plugin and its files, in place of any of its name.
func (tx *Tx) SavePlugin(p models.Plugin, files []models.PluginFile) error {
	if err := tx.DeletePlugin(p.Name); err != nil {
		return err
	}
	if err := tx.db.Create(&p).Error; err != nil {
		return err
	}
	return tx.db.Create(files).Error
}

// EnablePlugin switches a plugin on or off.
func (tx *Tx) EnablePlugin(name string, enabled bool) error {
	tx.Notify(TopicPlugins, TopicPolicy)
	return tx.db.Model(&models.Plugin{}).Where("name = ?", name).Update("enabled", enabled).Error
}

// DeletePlugin forgets a plugin and its files.
func (tx *Tx) DeletePlugin(name string) error {
	tx.Notify(TopicPlugins, TopicPolicy)
	return tx.db.Where("name = ?", name).Delete(&models.Plugin{}).Error
}

// LiveMissionsOn returns the ids of a provider's unfinished missions.
func (r Reader) LiveMissionsOn(provider string) (ids []string, err error) {
	missions, err := r.UnfinishedMissions()
	for _, m := range missions {
		if m.Provider == provider && !m.Status.Final() {
			ids = append(ids, m.ID)
		}
	}
	return ids, err
}

// PluginFiles returns a plugin's files; none if it has been replaced or removed.
func (r Reader) PluginFiles(p models.Plugin) ([]models.PluginFile, error) {
	return find[models.PluginFile](r.filesOf(p))
}

// PluginFile returns one of a plugin's files, or NotFound.
func (r Reader) PluginFile(p models.Plugin, path string) (models.PluginFile, error) {
	return take[models.PluginFile](r.filesOf(p).Where("path = ?", path), "the plugin %s has just been replaced or removed", p.Name)
}

func (r Reader) filesOf(p models.Plugin) *gorm.DB {
	return r.db.Where("plugin IN (SELECT name FROM plugins WHERE hash = ?)", p.Hash)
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
