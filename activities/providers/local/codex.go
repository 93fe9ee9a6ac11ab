package local

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"bdx/config"
)

// codexFlags turn off Codex's own sandbox, which cannot start inside bdx's, and
// in which a blocked action passes without a trace.
var codexFlags = []string{
	"exec", "--json", "-s", "danger-full-access", "-c", `approval_policy="never"`,
	"-c", "shell_environment_policy.ignore_default_excludes=false", // keeps the key from its commands
	"-c", "allow_login_shell=false", // a profile would replace PATH
	"-c", "analytics.enabled=false", "-c", "feedback.enabled=false", "-c", "check_for_update_on_startup=false",
	"-c", "features.apps=false", "-c", "features.plugins=false",
}

const codexProvider = `model_providers.bdx={name="bdx",base_url=%q,env_key="CODEX_API_KEY",wire_api="responses"}`

func (h *Host) codex(project config.Project, prompt, session string) (command, error) {
	cfg := h.cfg.Codex
	var gateway []string
	if cfg.BaseURL != "" {
		gateway = []string{"-c", `model_provider="bdx"`, "-c", fmt.Sprintf(codexProvider, cfg.BaseURL)}
	}
	c := command{
		program: cfg.Bin,
		// Flags count only before "resume".
		argv:  slices.Concat([]string{cfg.Bin}, codexFlags, gateway, option("--model", project.Codex.Model), project.Codex.Args, option("resume", session), []string{"-"}),
		stdin: []byte(prompt),
	}
	// Codex sends no key but CODEX_API_KEY.
	err := c.signInWith(variable{"CODEX_API_KEY", cfg.APIKey}, variable{"CODEX_API_KEY", cfg.OpenAIKey})
	if err != nil || c.signIn != "" {
		return c, err
	}
	if err = checkCodexLogin(h.cfg); errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	// A refresh token works once, so every run must share the one file.
	c.links, c.signIn = map[string]string{".codex/" + codexAuthFile: loginPath(h.cfg, Codex, codexAuthFile)}, "bdx login"
	return c, err
}
