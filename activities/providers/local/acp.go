package local

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"

	"bdx/activities/providers/local/bridge"
	"bdx/config"
)

// preset is an ACP agent that needs no configuration.
type preset struct {
	config.ACPAgent
	fixedEnv []string
	files    map[string]string
}

var presets = map[string]preset{
	"gemini": {
		ACPAgent: config.ACPAgent{Command: []string{"gemini", "--acp"}, Env: []string{"GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"}, ModelFlag: "--model"},
		fixedEnv: []string{"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true"},
		files: map[string]string{".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}},` +
			`"tools":{"shell":{"enableInteractiveShell":false}},` + // the sandbox has no terminals to give
			`"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false}}`},
	},
	"opencode": {
		ACPAgent: config.ACPAgent{Command: []string{"opencode", "acp"}, Env: []string{"OPENCODE_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY"}},
		fixedEnv: []string{"OPENCODE_DISABLE_AUTOUPDATE=true"},
	},
	"copilot": {
		ACPAgent: config.ACPAgent{Command: []string{"copilot", "--acp"}, Env: []string{"COPILOT_GITHUB_TOKEN"}, ModelFlag: "--model"},
	},
}

// presetOrder is the order in which PATH is searched for a default.
var presetOrder = []string{"gemini", "opencode", "copilot"}

var credentialName = regexp.MustCompile(`(?i)key|token|secret|password`)

// defaultACP names the agent of a project that picks none, or returns "".
func defaultACP(cfg *config.Config) string {
	i := slices.IndexFunc(presetOrder, func(name string) bool { return installed(acpAgent(cfg, name).Command[0]) })
	if cfg.ACP.Agent == "" && i >= 0 {
		return presetOrder[i]
	}
	return cfg.ACP.Agent
}

// acpAgent lays the user's definition of an agent over its preset.
func acpAgent(cfg *config.Config, name string) preset {
	a, own := presets[name], cfg.ACP.Agents[name]
	if len(own.Command) > 0 {
		a.Command = own.Command
	}
	a.Env, a.ModelFlag = slices.Concat(a.Env, own.Env), cmp.Or(own.ModelFlag, a.ModelFlag)
	return a
}

func (h *Host) acp(project config.Project, prompt, session string) (command, error) {
	name := cmp.Or(project.ACP.Agent, h.defaultACP)
	a := acpAgent(h.cfg, name)
	if len(a.Command) == 0 {
		return command{}, fmt.Errorf("there is no ACP agent %q; set acp.agent to one of %v, or to one that acp.agents defines", name, presetOrder)
	}
	return h.bridged(a, project.ACP, prompt, session)
}

// bridged returns the command that runs an ACP agent behind the bridge.
func (h *Host) bridged(a preset, options config.ACPOptions, prompt, session string) (command, error) {
	request := bridge.Request{Prompt: prompt, Session: session, Model: options.Model}
	var model []string
	if a.ModelFlag != "" {
		model, request.Model = option(a.ModelFlag, request.Model), ""
	}
	self, err := os.Executable()
	c := command{
		program: a.Command[0],
		argv:    slices.Concat([]string{self, bridge.Command}, a.Command, model, options.Args),
		env:     slices.Clone(a.fixedEnv),
		files:   a.files,
	}
	c.stdin, _ = json.Marshal(request) // strings always encode
	for _, variable := range a.Env {
		if value := os.Getenv(variable); value != "" {
			c.env = append(c.env, variable+"="+value)
			if credentialName.MatchString(variable) {
				h.cfg.Scrubber.Add(value)
				c.signIn = cmp.Or(c.signIn, variable)
			}
		}
	}
	return c, err
}
