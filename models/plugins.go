package models

import "slices"

// Plugins are all the installed plugins. Its checks keep two things true: an
// enabled plugin has its dependencies, and no two plugins add the same thing.
type Plugins []Plugin

// Named returns a plugin, or NotFound.
func (all Plugins) Named(name string) (Plugin, error) {
	i := slices.IndexFunc(all, func(p Plugin) bool { return p.Name == name })
	if i < 0 {
		return Plugin{}, Errorf(NotFound, "no plugin named %.60q is installed", name)
	}
	return all[i], nil
}

// Offered returns the enabled plugins' artifacts of one kind.
func (all Plugins) Offered(kind ArtifactKind) (offered []Artifact) {
	for _, p := range all {
		for _, a := range p.Artifacts {
			if p.Enabled && a.Kind == kind {
				offered = append(offered, a)
			}
		}
	}
	return offered
}

// Offering returns an artifact and the enabled plugin that has it, or NotFound.
func (all Plugins) Offering(kind ArtifactKind, name string) (Plugin, Artifact, error) {
	for _, p := range all {
		if a, ok := p.Artifact(kind, name); ok && p.Enabled {
			return p, a, nil
		}
	}
	return Plugin{}, Artifact{}, Errorf(NotFound, "no enabled plugin has the %s %.60q", kind, name)
}

// Admit returns Conflict unless m can be enabled, in place of any of its name.
func (all Plugins) Admit(m Manifest) error {
	var missing []string
	for _, name := range m.Dependencies {
		if p, err := all.Named(name); err != nil || !p.Enabled {
			missing = append(missing, name)
		} else if all.needs(p, m.Name) {
			return Errorf(Conflict, "%s cannot depend on %s, as that would make a circle", m.Name, name)
		}
	}
	if missing != nil {
		return Errorf(Conflict, "%s needs these plugins to be installed and enabled first: %s", m.Name, listOrNone(missing))
	}
	for _, p := range all {
		for _, a := range m.Artifacts {
			if _, taken := p.Artifact(a.Kind, a.Name); taken && p.Name != m.Name {
				return Errorf(Conflict, "the plugin %s already has the %s %s", p.Name, a.Kind, a.Name)
			}
		}
	}
	return nil
}

// needs reports whether p is the named plugin or depends on it, however indirectly.
func (all Plugins) needs(p Plugin, name string) bool {
	return p.Name == name || slices.ContainsFunc(p.Dependencies, func(dependency string) bool {
		next, err := all.Named(dependency)
		return err == nil && all.needs(next, name)
	})
}

// Spare returns Conflict if an enabled plugin depends on the named one.
func (all Plugins) Spare(name string) error {
	var dependents []string
	for _, p := range all {
		if p.Enabled && slices.Contains(p.Dependencies, name) {
			dependents = append(dependents, p.Name)
		}
	}
	if dependents != nil {
		return Errorf(Conflict, "%s is needed by these plugins, so disable them first: %s", name, listOrNone(dependents))
	}
	return nil
}
