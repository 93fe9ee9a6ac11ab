package config

// Tools is the policy for tool calls.
type Tools struct {
	// Relax names the tools whose calls need no approval. One that is always
	// gated cannot be named.
	Relax []string `key:"relax" oneof:"code.task.create code.claude.prefill code.devin.run"`
}
