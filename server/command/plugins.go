package command

import (
	"cmp"
	"context"
	"strings"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

// Plugins lists the installed plugins. Only the tool plugins.install adds one.
func (s *Service) Plugins(ctx context.Context, by models.Caller) (api.Plugins, error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return api.Plugins{}, err
	}
	installed, err := s.Store.Read(ctx).Plugins()
	return api.Plugins{Plugins: installed}, err
}

// EnablePlugin switches a plugin on or off. Agents that it has started carry on.
func (s *Service) EnablePlugin(ctx context.Context, by models.Caller, name string, enabled bool) error {
	return s.changePlugin(ctx, by, name, func(tx *store.Tx, all models.Plugins, p models.Plugin) error {
		action, refusal := "plugin.disable", all.Spare(p.Name)
		if enabled {
			action, refusal = "plugin.enable", all.Admit(p.Manifest)
		}
		if refusal != nil {
			return refusal
		}
		return cmp.Or(tx.EnablePlugin(p.Name, enabled), s.audit(tx, by, action, p.Name, ""))
	})
}

// RemovePlugin uninstalls a plugin, unless another needs it or an agent runs from it.
func (s *Service) RemovePlugin(ctx context.Context, by models.Caller, name string) error {
	return s.changePlugin(ctx, by, name, func(tx *store.Tx, all models.Plugins, p models.Plugin) error {
		if err := cmp.Or(all.Spare(p.Name), idle(tx.Reader, p)); err != nil {
			return err
		}
		return cmp.Or(tx.DeletePlugin(p.Name), s.audit(tx, by, "plugin.remove", p.Name, p.Version))
	})
}

// idle returns Conflict if any of a plugin's providers has an unfinished mission.
func idle(r store.Reader, p models.Plugin) error {
	for _, a := range p.Artifacts {
		if a.Kind != models.ArtifactProvider {
			continue
		}
		if live, err := r.LiveMissionsOn(a.ProviderID()); err != nil || len(live) > 0 {
			return cmp.Or(err, models.Errorf(models.Conflict, "%s has missions that must finish or be cancelled first: %s", p.Name, strings.Join(live, ", ")))
		}
	}
	return nil
}

func (s *Service) changePlugin(ctx context.Context, by models.Caller, name string, change func(*store.Tx, models.Plugins, models.Plugin) error) error {
	return s.asAdmin(ctx, by, func(tx *store.Tx) error {
		all, err := tx.Plugins()
		if err != nil {
			return err
		}
		p, err := all.Named(models.FoldName(name))
		if err != nil {
			return err
		}
		return change(tx, all, p)
	})
}

// PluginPanels lists the enabled plugins' panels.
func (s *Service) PluginPanels(ctx context.Context, by models.Caller) ([]models.Artifact, error) {
	if err := by.Require(models.RoleReader); err != nil {
		return nil, err
	}
	installed, err := s.Store.Read(ctx).Plugins()
	return installed.Offered(models.ArtifactPanel), err
}

// PluginPanel returns an enabled panel and its page, which is not to be trusted.
func (s *Service) PluginPanel(ctx context.Context, by models.Caller, name string) (panel models.Artifact, page []byte, err error) {
	r := s.Store.Read(ctx)
	installed, err := r.Plugins()
	if err := cmp.Or(by.Require(models.RoleReader), err); err != nil {
		return panel, nil, err
	}
	p, panel, err := installed.Offering(models.ArtifactPanel, name)
	if err != nil {
		return panel, nil, err
	}
	file, err := r.PluginFile(p, panel.File)
	return panel, file.Data, err
}

// RunPluginCommand has the worker run a plugin's chat command with the caller's
// rights, and returns its reply.
func (s *Service) RunPluginCommand(ctx context.Context, by models.Caller, name, projectID, text string) (string, error) {
	if err := cmp.Or(by.Require(models.RoleReader), models.CheckText("the text", text, 0, models.MaxNotes)); err != nil {
		return "", err
	}
	id := models.NewID("pc")
	call := models.PluginCall{ID: id, Command: name, Caller: by, Project: s.Scrubber.Redact(projectID), Text: s.Scrubber.Redact(text)}
	if err := s.Store.Write(ctx, func(tx *store.Tx) error { return tx.SavePluginCall(call) }); err != nil {
		return "", err
	}
	defer func() { // a row that this misses goes with a later one
		_ = s.Store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error { return tx.DeletePluginCall(id) })
	}()
	if err := s.Workflows.Call(ctx, models.PluginCommandWorkflow, id, nil); err != nil {
		return "", err
	}
	call, err := s.Store.Read(ctx).PluginCall(id)
	if call.Failure != "" {
		return "", models.Errorf(models.Unavailable, "the plugin's command failed: %s", call.Failure)
	}
	return call.Reply, err
}

// providers returns the configured providers and, unless that leaves dispatch
// off, those of plugins.
func (s *Service) providers() []models.ProviderInfo {
	all := s.offered()
	if len(all) > 0 && s.PluginProviders != nil {
		all = append(all, s.PluginProviders()...)
	}
	return all
}
