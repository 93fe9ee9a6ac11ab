// Package plugin reviews and installs plugins, and runs their WebAssembly.
package plugin

import (
	"context"
	"errors"
	"os"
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

// Library is the installed plugins. The rows say which they are; Dir holds a
// copy of each, as NAME/HASH, that is never changed.
type Library struct {
	Store    *store.Store
	Dir      string
	Scrubber *config.Scrubber

	changing sync.Mutex // held while a copy may be without its row
}

// Install copies the plugin in dir and enables it, in place of any of its name,
// provided that its hash is the approved one. Otherwise it returns Conflict, as
// it does for a missing dependency. A repeated call changes nothing.
func (l *Library) Install(ctx context.Context, dir, approvedHash, approver string) (models.Plugin, error) {
	l.changing.Lock()
	defer l.changing.Unlock()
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
	if err = installed.Admit(p.Manifest); err == nil {
		err = l.copy(src, p)
	}
	if err == nil {
		err = l.Store.Write(ctx, func(tx *store.Tx) error { return l.record(tx, src, p) })
	}
	if err != nil {
		return models.Plugin{}, err
	}
	return p, nil
}

// copy makes the plugin's folder appear whole.
func (l *Library) copy(src source, p models.Plugin) error {
	final := l.folder(p)
	if _, err := os.Stat(final); err == nil {
		return nil
	}
	partial := final + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if err := src.write(partial); err != nil {
		return err
	}
	return errors.Join(os.Rename(partial, final), flush(filepath.Dir(final)), flush(l.Dir), flush(filepath.Dir(l.Dir)))
}

func (l *Library) record(tx *store.Tx, src source, p models.Plugin) error {
	installed, err := tx.Plugins()
	if err != nil {
		return err
	}
	if err := installed.Admit(p.Manifest); err != nil { // a dependency may have gone during the copy
		return err
	}
	var panels []models.PluginPanel
	for _, a := range (models.Plugins{p}).Offered(models.ArtifactPanel) {
		page, err := src.text(a.File, maxPanel)
		if err != nil {
			return err
		}
		panels = append(panels, models.PluginPanel{Name: a.Name, Plugin: p.Name, Page: l.Scrubber.Redact(page)})
	}
	if err := tx.SavePlugin(p, panels); err != nil {
		return err
	}
	return tx.Audit(models.AuditEntry{Actor: p.InstalledBy, Action: "plugin.install", Target: p.Name, Detail: p.Version + " " + p.Hash})
}

// Prune deletes the copies of plugins that are not installed. Earlier versions
// of one that is are kept, as an agent may still be running from them.
func (l *Library) Prune(ctx context.Context) error {
	l.changing.Lock()
	defer l.changing.Unlock()
	installed, err := l.Store.Read(ctx).Plugins()
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(l.Dir) // there is none before the first install
	for _, entry := range entries {
		if _, gone := installed.Named(entry.Name()); gone != nil {
			err = errors.Join(err, os.RemoveAll(filepath.Join(l.Dir, entry.Name())))
		}
	}
	return err
}

func (l *Library) folder(p models.Plugin) string { return filepath.Join(l.Dir, p.Name, p.Hash) }
