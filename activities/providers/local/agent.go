package local

import (
	"bdx/activities/providers/local/dialect"
	"bdx/config"
)

// The ids of the local providers.
const (
	Claude = "claude"
	Codex  = "codex"
	ACP    = "acp"
)

// agent is all that sets one local provider apart from another.
type agent struct {
	label string
	read  dialect.Reader
	// command says how to put a prompt to the agent, in a new session if
	// session is empty.
	command func(h *Host, project config.Project, prompt, session string) (command, error)
	// capFlag, if it has one, gives the cost at which the agent stops by itself.
	capFlag string
	// install and signIn tell a person how to.
	install, signIn string
}

var agents = map[string]agent{
	Claude: {
		label: "Claude Code", read: dialect.Claude, command: (*Host).claude, capFlag: "--max-budget-usd",
		install: "npm install -g @anthropic-ai/claude-code, or set BDX_CLAUDE_BIN",
		signIn:  "run `bdx login claude`, or set ANTHROPIC_API_KEY",
	},
	Codex: {
		label: "Codex", read: dialect.Codex, command: (*Host).codex,
		install: "npm install -g @openai/codex, or set BDX_CODEX_BIN",
		signIn:  "run `bdx login codex`, or set OPENAI_API_KEY",
	},
	ACP: {
		label: "ACP agent", read: dialect.ACP, command: (*Host).acp,
		install: "install the agent that acp.agent names, or name another",
		signIn:  "set the variable for its key, which docs/agents.md lists",
	},
}

// command is one run of an agent. The prompt is in stdin, never in argv, where
// it could pass for a flag.
type command struct {
	argv  []string
	stdin []byte
	env   []string
	// program is the agent itself, which argv[0] need not be.
	program string
	// read lists further folders that it may read.
	read []string
	// signIn says where the agent's credential comes from; "" if it has none.
	signIn string
	// files are put in its HOME, and links lead from there to writable files.
	files, links map[string]string
}

// variable is an environment variable that holds a credential.
type variable struct {
	name  string
	value config.Secret
}

// signInWith passes on the first of the variables that is set.
func (c *command) signInWith(variables ...variable) error {
	for _, v := range variables {
		if v.value.Configured() {
			value, err := v.value.Value()
			c.env, c.signIn = append(c.env, v.name+"="+value), v.name
			return err
		}
	}
	return nil
}

// option returns a flag with its value, or nothing if there is no value.
func option(flag, value string) []string {
	if value == "" {
		return nil
	}
	return []string{flag, value}
}
