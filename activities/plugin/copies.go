package plugin

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"bdx/config"
	"bdx/models"
	"bdx/models/store"
)

// Agent returns the command of an enabled plugin's provider, and the folder that
// it needs to read.
func (l *Library) Agent(ctx context.Context, providerID string) (agent config.ACPAgent, dir string, err error) {
	p, provider, err := l.offering(ctx, models.ArtifactProvider, strings.TrimPrefix(providerID, models.PluginProviderPrefix))
	if err != nil {
		return agent, "", err
	}
	agent.Env, dir = provider.Env, filepath.Join(l.Dir, p.Name, p.Hash)
	for _, word := range provider.Run {
		if strings.HasPrefix(word, "./") {
			word = filepath.Join(dir, word)
		}
		agent.Command = append(agent.Command, word)
	}
	if _, err = os.Stat(dir); err != nil {
		err = l.unpack(ctx, p, dir)
	}
	return agent, dir, err
}

// unpack makes a plugin's folder appear whole.
func (l *Library) unpack(ctx context.Context, p models.Plugin, dir string) error {
	l.disk.Lock()
	defer l.disk.Unlock()
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	files, err := l.Store.Read(ctx).PluginFiles(p)
	if err != nil {
		return err
	}
	src, partial := source{}, dir+".partial"
	for _, f := range files {
		src[f.Path] = file{data: f.Data, executable: f.Executable}
	}
	if src.hash() != p.Hash {
		return errors.New("the stored files of the plugin " + p.Name + " are not the approved ones")
	}
	if err := errors.Join(os.RemoveAll(partial), src.write(partial)); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

// KeepTidy deletes this machine's copies of plugins as they are removed, until
// ctx ends. Earlier versions of an installed one stay, as an agent may be
// running from them.
func (l *Library) KeepTidy(ctx context.Context, log *slog.Logger) {
	changed, stop := l.Store.Subscribe(store.TopicPlugins)
	defer stop()
	for {
		if err := l.prune(ctx); err != nil && ctx.Err() == nil {
			log.Warn("a removed plugin's copy was not deleted", "error", err)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (l *Library) prune(ctx context.Context) error {
	l.installing.Lock()
	defer l.installing.Unlock()
	l.disk.Lock()
	defer l.disk.Unlock()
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
