package local

import (
	"bdx/activities/providers"
	"bdx/activities/providers/local/dialect"
	"bdx/config"
)

// Plugin returns the provider of a plugin's ACP agent. It calls find only for a
// command, so that it can follow and stop its runs once the plugin is disabled.
func (h *Host) Plugin(id string, find func() (agent config.ACPAgent, dir string, err error)) providers.Provider {
	p := provider{Host: h, id: id, agent: agent{
		label: id, read: dialect.ACP,
		install: "install the program that the plugin runs",
		signIn:  "set the variables that the plugin's review lists",
		command: func(h *Host, _ config.Project, prompt, session string) (command, error) {
			a, dir, err := find()
			if err != nil {
				return command{}, err
			}
			c, err := h.bridged(preset{ACPAgent: a}, config.ACPOptions{}, prompt, session)
			c.read = []string{dir}
			return c, err
		},
	}}
	_, _ = p.command(h, config.Project{}, "", "") // for the scrubber, as in Provider
	return p
}
