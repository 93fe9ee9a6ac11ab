package local

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"bdx/config"
)

// claudeFlags allow the tools by name, since Claude Code refuses to bypass its
// permissions as root. The sandbox sets the bounds.
var claudeFlags = []string{
	"-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json",
	"--allowedTools", "Bash,Read,Edit,Write,WebFetch,WebSearch", "--disallowedTools", "AskUserQuestion",
	"--permission-mode", "acceptEdits", "--permission-prompts", "none",
}

type claudeInput struct {
	Type    string `json:"type"`
	Message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"message"`
	// Composed keeps "@path" from sending a file, and "/name" from running a command.
	Composed bool `json:"client_composed"`
}

func (h *Host) claude(project config.Project, prompt, session string) (command, error) {
	cfg := h.cfg.Claude
	input := claudeInput{Type: "user", Composed: true}
	input.Message.Role, input.Message.Content = "user", prompt
	line, _ := json.Marshal(input) // strings always encode
	c := command{
		program: cfg.Bin,
		argv:    slices.Concat([]string{cfg.Bin}, claudeFlags, option("--model", project.Claude.Model), option("--resume", session), project.Claude.Args),
		stdin:   append(line, '\n'),
		env:     []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1"},
	}
	if cfg.BaseURL != "" {
		c.env = append(c.env, "ANTHROPIC_BASE_URL="+cfg.BaseURL)
	}
	err := c.signInWith(variable{"ANTHROPIC_API_KEY", cfg.APIKey}, variable{"ANTHROPIC_AUTH_TOKEN", cfg.AuthToken}, variable{claudeTokenVariable, cfg.OAuthToken})
	if err != nil || c.signIn != "" {
		return c, err
	}
	token, err := os.ReadFile(loginPath(h.cfg, Claude, claudeTokenFile))
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	h.cfg.Scrubber.Add(string(token))
	c.env, c.signIn = append(c.env, claudeTokenVariable+"="+string(token)), "bdx login"
	return c, err
}
