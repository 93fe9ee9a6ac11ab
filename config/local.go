package config

// Claude configures Claude Code. The credentials and the address go by the
// variables that it reads itself.
type Claude struct {
	Bin        string `key:"bin" as:"program" default:"claude"`
	APIKey     Secret `key:"api_key" env:"ANTHROPIC_API_KEY"`
	AuthToken  Secret `key:"auth_token" env:"ANTHROPIC_AUTH_TOKEN"`
	OAuthToken Secret `key:"oauth_token" env:"CLAUDE_CODE_OAUTH_TOKEN"`
	BaseURL    string `key:"base_url" env:"ANTHROPIC_BASE_URL"`
}

// Codex configures Codex, likewise.
type Codex struct {
	Bin       string `key:"bin" as:"program" default:"codex"`
	APIKey    Secret `key:"api_key" env:"CODEX_API_KEY"`
	OpenAIKey Secret `key:"openai_api_key" env:"OPENAI_API_KEY"`
	BaseURL   string `key:"base_url" env:"OPENAI_BASE_URL"`
}

// ACP configures the agents that speak the Agent Client Protocol.
type ACP struct {
	// Agent is the one for projects that pick none.
	Agent string `key:"agent"`
	// Agents adds to the presets, or alters them.
	Agents map[string]ACPAgent `key:"agents"`
}

// ACPAgent says how to start one.
type ACPAgent struct {
	Command []string `key:"command"`
	// Env names the variables that it inherits, such as its key.
	Env []string `key:"env"`
	// ModelFlag chooses its model. Without one, the protocol is used for that.
	ModelFlag string `key:"model_flag"`
}

// AgentOptions are a project's choices for Claude Code or Codex.
type AgentOptions struct {
	Model string   `key:"model"`
	Args  []string `key:"args"`
}

// ACPOptions are a project's choice of ACP agent, and its choices for it.
type ACPOptions struct {
	Agent string   `key:"agent"`
	Model string   `key:"model"`
	Args  []string `key:"args"`
}
