package config

// Project holds one project's own settings, under projects.ID in the file.
type Project struct {
	// MaxAgents overrides Agents.MaxPerProject unless it is 0.
	MaxAgents int `key:"max_agents" min:"0"`
	// Setup is a shell command that readies a fresh clone, in the sandbox.
	Setup string `key:"setup"`
	// Copy lists untracked files, folders or globs to copy into each clone.
	Copy []string `key:"copy"`
	// Claude, Codex and ACP choose the model and flags of each local agent.
	Claude AgentOptions `key:"claude"`
	Codex  AgentOptions `key:"codex"`
	ACP    ACPOptions   `key:"acp"`
	// PullRequests has local agents' work pushed and proposed, and
	// PullRequestTemplate names the file that words the proposal.
	PullRequests        bool   `key:"pull_requests"`
	PullRequestTemplate string `key:"pull_request_template" as:"path"`
	// Verify is the shell command that autopilot's work must pass, and Landing
	// how that work lands: by default on a branch, if its agent is local.
	Verify  string `key:"verify"`
	Landing string `key:"landing" oneof:"branch pr"`
	// Budgets outrank the general ones, limit by limit.
	Budgets Budgets `key:"budgets"`

	// Color tints the project's alerts; by default its id picks one.
	Color Color `key:"color"`
}
