// Package plugin reviews and installs plugins, and runs their WebAssembly.
package plugin

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"bdx/config"
	"bdx/models"
	"bdx/models/store"
)

// Inspect reviews the plugin in a folder, and runs none of it. Whatever is
// wrong with the folder is a BadRequest.
func Inspect(dir string) (models.PluginReview, error) {
	_, review, err := load(dir)
	return review, err
}

func load(dir string) (src source, review models.PluginReview, err error) {
	if !filepath.IsAbs(dir) {
		return nil, review, models.Errorf(models.BadRequest, "a plugin's path must be absolute, and %.200q is not", dir)
	}
	if src, err = readSource(dir); err == nil {
		review.Manifest, err = src.manifest()
	}
	if err != nil {
		return nil, models.PluginReview{}, models.Errorf(models.BadRequest, "%.200q is not a usable plugin folder: %v", dir, err)
	}
	review.Hash, review.Files = src.hash(), len(src)
	for _, f := range src {
		review.Bytes += len(f.data)
	}
	return src, review, nil
}

// Library is the installed plugins. The store holds their files, so every
// machine has them and so does a backup.
type Library struct {
	Store *store.Store
	// Dir holds what this machine has made from the files: NAME/HASH for a
	// provider to run from, and NAME/compiled for commands.
	Dir      string
	Scrubber *config.Scrubber

	installing, disk sync.Mutex
}

// Install copies the plugin in dir and enables it, in place of any of its name,
// provided that its hash is the approved one. Otherwise it returns Conflict, as
// it does for a missing dependency. A repeated call changes nothing.
func (l *Library) Install(ctx context.Context, dir, approvedHash, approver string) (models.Plugin, error) {
	l.installing.Lock()
	defer l.installing.Unlock()
	installed, err := l.Store.Read(ctx).Plugins()
	if err != nil {
		return models.Plugin{}, err
	}
	if i := slices.IndexFunc(installed, func(p models.Plugin) bool { return p.Hash == approvedHash }); i >= 0 {
		return installed[i], nil
	}
	src, review, err := load(dir)
	if err != nil {
		return models.Plugin{}, err
	}
	if review.Hash != approvedHash {
		return models.Plugin{}, models.Errorf(models.Conflict, "the plugin has changed since it was reviewed, so it was not installed; ask for a fresh review")
	}
	p := models.Plugin{Manifest: review.Manifest, Hash: review.Hash, Enabled: true, InstalledBy: approver, CreatedAt: models.Now()}
	if err := installed.Admit(p.Manifest); err != nil {
		return p, err
	}
	var files []models.PluginFile
	for name, f := range src {
		if l.Scrubber.Finds(string(f.data)) {
			return p, models.Errorf(models.BadRequest, "%q holds one of bdx's secrets; take it out", name)
		}
		files = append(files, models.PluginFile{Plugin: p.Name, Path: name, Data: f.data, Executable: f.executable})
	}
	if err := l.compile(ctx, src, p); err != nil {
		return p, err
	}
	return p, l.Store.Write(ctx, func(tx *store.Tx) error { return record(tx, p, files) })
}

func record(tx *store.Tx, p models.Plugin, files []models.PluginFile) error {
	installed, err := tx.Plugins()
	if err != nil {
		return err
	}
	if err := installed.Admit(p.Manifest); err != nil { // a dependency may have gone by now
		return err
	}
	if err := tx.SavePlugin(p, files); err != nil {
		return err
	}
	return tx.Audit(models.AuditEntry{Actor: p.InstalledBy, Action: "plugin.install", Target: p.Name, Detail: p.Version + " " + p.Hash})
}

func (l *Library) offering(ctx context.Context, kind models.ArtifactKind, name string) (models.Plugin, models.Artifact, error) {
	installed, err := l.Store.Read(ctx).Plugins()
	if err != nil {
		return models.Plugin{}, models.Artifact{}, err
	}
	return installed.Offering(kind, name)
}
