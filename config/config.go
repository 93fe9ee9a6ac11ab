// Package config reads flags, BDX_* variables and a YAML file into typed
// structs, and keeps the secrets among them out of everything bdx writes.
//
// A setting is one tagged field of [Config], and a section is a nested struct:
//
//	key      its name in YAML; the variable and the flag derive from the full
//	         key (dispatch.run_limit, BDX_DISPATCH_RUN_LIMIT, --dispatch-run-limit)
//	env      another name for the variable
//	default  the value when nothing sets it
//	as       the form of a string: path, program, address, url or glob
//	oneof    the words a string may be, in any case
//	min, max the bounds of a number or duration
//	client   "true" when [LoadClient] needs it
//
// A field may be a string, bool, int, float64, time.Duration, an
// encoding.TextUnmarshaler, a [Secret], a []string, or a map from user-chosen
// names to any of these or to a section.
package config

import (
	"log/slog"
	"time"
)

// Config holds every setting. docs/configuration.md describes them.
type Config struct {
	DataDir         string     `key:"data_dir" as:"path" client:"true"`
	Listen          string     `key:"listen" as:"address" default:"127.0.0.1:8420" client:"true"`
	PublicOrigin    string     `key:"public_origin" as:"url"`
	AllowedHosts    []string   `key:"allowed_hosts"`
	TrustedProxies  []string   `key:"trusted_proxies"`
	RateLimitPerMin int        `key:"rate_limit_per_min" default:"6000" min:"0"`
	LogLevel        slog.Level `key:"log_level" default:"info"`
	LogFormat       string     `key:"log_format" oneof:"text json" default:"text"`
	DiskReserveMiB  int        `key:"disk_reserve_mib" default:"256" min:"0"`
	Retention       Retention  `key:"retention"`

	URL   string `key:"url" as:"url" client:"true"`
	Token Secret `key:"token" client:"true"`

	BdBin              string   `key:"bd_bin" as:"program" default:"bd"`
	TackleRepositories Document `key:"tackle_repositories"`

	// DatabaseURL names a PostgreSQL database, which makes this one of a cluster's machines.
	DatabaseURL Secret `key:"database_url"`
	// SecretsDir is where a cluster's machines share their secrets; see SecretsFolder.
	SecretsDir string `key:"secrets_dir" as:"path" client:"true"`
	// MachineTimeout is how long a machine may be silent before it is gone.
	MachineTimeout time.Duration `key:"machine_timeout" default:"30s" min:"5s"`

	CFAccess CFAccess `key:"cf_access"`
	Temporal Temporal `key:"temporal"`
	Dolt     Dolt     `key:"dolt"`
	Dispatch Dispatch `key:"dispatch"`
	Agents   Agents   `key:"agents"`
	Claude   Claude   `key:"claude"`
	Codex    Codex    `key:"codex"`
	ACP      ACP      `key:"acp"`
	Runner   Runner   `key:"runner"`

	Notify    Notify    `key:"notify"`
	Slack     Slack     `key:"slack"`
	Discord   Discord   `key:"discord"`
	Inbound   Inbound   `key:"inbound"`
	Budgets   Budgets   `key:"budgets"`
	Autopilot Autopilot `key:"autopilot"`

	// SecretStore says where the Vault keeps what is saved in the console.
	SecretStore string `key:"secret_store" oneof:"auto keyring file" default:"auto"`

	PullRequests PullRequests `key:"pull_requests"`
	GitHub       GitHub       `key:"github"`
	GitLab       GitLab       `key:"gitlab"`
	Bitbucket    Bitbucket    `key:"bitbucket"`

	// OSExec allows unsandboxed runs, each of which still needs an approval.
	OSExec         bool          `key:"os_exec"`
	ApprovalExpiry time.Duration `key:"approval_expiry" default:"72h" min:"1ms"`
	Tools          Tools         `key:"tools"`

	// Projects holds each project's own settings, by project id.
	Projects map[string]Project `key:"projects"`

	// Files lists the configuration file, and each file that a _FILE setting
	// names, so that they can be hidden from agents.
	Files []string

	// Scrubber already holds every secret above.
	Scrubber *Scrubber
}

// Dolt names a Dolt server whose ledgers are mirrored; an empty Host means
// none. The variables are the ones bd reads.
type Dolt struct {
	Host            string `key:"host" env:"BEADS_DOLT_SERVER_HOST"`
	Port            int    `key:"port" env:"BEADS_DOLT_SERVER_PORT" default:"3307" min:"1" max:"65535"`
	User            string `key:"user" env:"BEADS_DOLT_SERVER_USER" default:"root"`
	Password        Secret `key:"password" env:"BEADS_DOLT_PASSWORD"`
	DatabasePattern string `key:"database_pattern" as:"glob" default:"d_*"`
	// Local agents sign in with these, and never get Password.
	AgentUser     string `key:"agent_user"`
	AgentPassword Secret `key:"agent_password"`
}

// Dispatch configures how agents are launched and followed.
type Dispatch struct {
	// Provider lists the enabled providers in lower case, the default first.
	Provider       []string      `key:"provider" oneof:"webhook claude codex acp devin none"`
	Webhook        Webhook       `key:"webhook"`
	Devin          Devin         `key:"devin"`
	RunLimit       time.Duration `key:"run_limit" default:"4h" min:"1ms"`
	LaunchPatience time.Duration `key:"launch_patience" default:"1m" min:"1ms"`
	LostAfter      time.Duration `key:"lost_after" default:"15m" min:"1ms"`
}

// Webhook configures the webhook runner. The provider judges URL, because a
// bad one leaves it inactive rather than stopping the start.
type Webhook struct {
	URL               string `key:"url"`
	Secret            Secret `key:"secret"`
	RequestsPerSecond int    `key:"requests_per_second" default:"200" min:"1"`
}
