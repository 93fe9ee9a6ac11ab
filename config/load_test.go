package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
)

// isolate gives the test an empty environment with a scratch home, which it
// returns, and yaml as the default config file.
func isolate(t *testing.T, yaml string, env ...string) string {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "BDX_") || strings.HasPrefix(name, "BEADS_") {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_STATE_HOME", "")
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	if yaml != "" {
		write(t, filepath.Join(home, ".local/state/bdx/config.yaml"), yaml)
	}
	return home
}

func write(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func mustLoad(t *testing.T) *Config {
	t.Helper()
	cfg, err := Load(nil)
	require.NoError(t, err)
	return cfg
}

func reveal(t *testing.T, s Secret) string {
	t.Helper()
	value, err := s.Value()
	require.NoError(t, err)
	return value
}

func TestDefaults(t *testing.T) {
	for _, yaml := range []string{"", "# nothing yet\n", "---\n", "listen: ''\ndispatch:\n"} {
		home := isolate(t, yaml, "BDX_TEST_ANYTHING=1", "BDX_RATE_LIMIT_PER_MIN=")
		cfg := mustLoad(t)
		require.Equal(t, filepath.Join(home, ".local/state/bdx"), cfg.DataDir)
		require.Equal(t, "127.0.0.1:8420", cfg.Listen)
		require.Equal(t, 6000, cfg.RateLimitPerMin)
		require.Equal(t, 4*time.Hour, cfg.Dispatch.RunLimit)
		require.Empty(t, cfg.Dispatch.Provider)
		require.False(t, cfg.Dispatch.Webhook.Secret.Configured())
	}
}

func TestFlagBeatsVariableBeatsFile(t *testing.T) {
	isolate(t, "listen: file:1\nrate_limit_per_min: 0\ndolt: {host: file, user: file}\n",
		"BDX_LISTEN=env:1", "BEADS_DOLT_SERVER_HOST=env")
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.String("listen", "", "")
	flags.String("dolt-user", "unchanged", "")
	require.NoError(t, flags.Parse([]string{"--listen=flag:1"}))
	cfg, err := Load(flags)
	require.NoError(t, err)
	require.Equal(t, "flag:1", cfg.Listen)
	require.Equal(t, "env", cfg.Dolt.Host)
	require.Equal(t, "file", cfg.Dolt.User)
	require.Zero(t, cfg.RateLimitPerMin)
}

func TestInputAsUsersWriteIt(t *testing.T) {
	home := isolate(t, "", "BDX_DATA_DIR=~/state/", "BDX_ALLOWED_HOSTS= a.test, b.test,")
	write(t, filepath.Join(home, "state/config.yaml"), "\ufeffpublic_origin: https://BDX.test/\r\n\r\n"+
		"bd_bin: ~/bin/bd\r\nDispatch:\r\n  provider: [WebHook, NONE]\r\n  webhook:\r\n    secret: 0123\r\n")
	cfg := mustLoad(t)
	require.Equal(t, filepath.Join(home, "state"), cfg.DataDir)
	require.Equal(t, filepath.Join(home, "bin/bd"), cfg.BdBin)
	require.Equal(t, "https://bdx.test", cfg.PublicOrigin)
	require.Equal(t, []string{"a.test", "b.test"}, cfg.AllowedHosts)
	require.Equal(t, []string{"webhook", "none"}, cfg.Dispatch.Provider)
	require.Equal(t, "0123", reveal(t, cfg.Dispatch.Webhook.Secret))
}

func TestMistakesStopOnlyTheServer(t *testing.T) {
	for _, tc := range []struct{ yaml, env, want string }{
		{env: "BDX_DISPATCH_WEBHOK_URL=x", want: "did you mean BDX_DISPATCH_WEBHOOK_URL?"},
		{yaml: "dispatch:\n  run_limt: 1h", want: "line 2: dispatch.run_limt is not a setting; did you mean dispatch.run_limit?"},
		{yaml: "dispach: {run_limit: 1h}", want: "did you mean dispatch?"},
		{yaml: "dispatch: webhook", want: "line 1: want lines of the form"},
		{yaml: "dolt: {host: [a]}", want: "dolt.host"},
		{yaml: "dolt: {port: 70000}", want: "dolt.port (BEADS_DOLT_SERVER_PORT): 70000 is above"},
		{env: "BDX_RATE_LIMIT_PER_MIN=-1", want: "BDX_RATE_LIMIT_PER_MIN"},
		{env: "BDX_DISPATCH_RUN_LIMIT=4", want: "not a duration"},
		{env: "BDX_DISPATCH_PROVIDER=webhok", want: "not one of webhook"},
		{env: "BDX_TEMPORAL_LISTEN=7233", want: "not host:port"},
		{env: "BDX_PUBLIC_ORIGIN=bdx.test", want: "BDX_PUBLIC_ORIGIN"},
		{env: "BDX_LOG_LEVEL=loud", want: "BDX_LOG_LEVEL"},
		{env: "BDX_DOLT_DATABASE_PATTERN=[", want: "BDX_DOLT_DATABASE_PATTERN"},
	} {
		t.Run(tc.want, func(t *testing.T) {
			isolate(t, tc.yaml, append(strings.Fields(tc.env), "BDX_URL=http://bdx.test/")...)
			_, err := Load(nil)
			require.ErrorContains(t, err, tc.want)
			cfg, err := LoadClient(nil)
			require.NoError(t, err)
			require.Equal(t, "http://bdx.test", cfg.URL)
		})
	}
}

func TestUnusableConfigFile(t *testing.T) {
	for want, yaml := range map[string]string{
		"already defined": "listen: a:1\nlisten: b:1",
		"more than one":   "listen: a:1\n---\nlisten: b:1",
		"line 1":          "listen: [",
		"larger than":     strings.Repeat("#", maxFileSize+1),
	} {
		isolate(t, yaml)
		_, err := Load(nil)
		require.ErrorContains(t, err, want)
	}
	isolate(t, "", "BDX_CONFIG=~/absent.yaml")
	_, err := Load(nil)
	require.ErrorContains(t, err, "absent.yaml: no such file")
}

func TestSecretFiles(t *testing.T) {
	home := isolate(t, "", "BDX_DISPATCH_WEBHOOK_SECRET=inline", "BDX_DISPATCH_WEBHOOK_SECRET_FILE=~/secret",
		"BEADS_DOLT_PASSWORD=inline", "BEADS_DOLT_PASSWORD_FILE=typed-in-error", "BDX_TOKEN=from-variable")
	write(t, filepath.Join(home, "secret"), "\ufefffrom-file\r\n")
	cfg := mustLoad(t)
	require.Equal(t, "from-file", reveal(t, cfg.Dispatch.Webhook.Secret))
	require.Equal(t, Redacted+" "+Redacted, cfg.Scrubber.Redact("from-file from-variable"))

	require.True(t, cfg.Dolt.Password.Configured())
	_, err := cfg.Dolt.Password.Value()
	require.ErrorContains(t, err, "dolt.password_file")
	require.NotContains(t, err.Error(), "typed-in-error")
}

func TestTackleRepositories(t *testing.T) {
	maps := func() string {
		raw, err := mustLoad(t).TackleRepositories.JSON()
		require.NoError(t, err)
		return string(raw)
	}
	isolate(t, "")
	require.Empty(t, maps())
	home := isolate(t, "tackle_repositories:\n  My.Shop: {auto_create_pr: false}")
	require.JSONEq(t, `{"My.Shop":{"auto_create_pr":false}}`, maps())
	t.Setenv("BDX_TACKLE_REPOSITORIES", "{broken")
	require.Equal(t, "{broken", maps())

	t.Setenv("BDX_TACKLE_REPOSITORIES_FILE", "~/maps.json")
	_, err := mustLoad(t).TackleRepositories.JSON()
	require.ErrorContains(t, err, "tackle_repositories_file")
	write(t, filepath.Join(home, "maps.json"), "\ufeff{}")
	require.Equal(t, "{}", maps())
}

func TestMapsOfSections(t *testing.T) {
	type project struct {
		Budget float64 `key:"budget" default:"2.5"`
		Push   bool    `key:"push"`
		Token  Secret  `key:"token"`
	}
	var projects map[string]project
	d, field := decoder{scrubber: NewScrubber()}, reflect.ValueOf(&projects).Elem()

	require.NoError(t, d.set(field, "", "My.Shop: &a {push: Yes, token: hush}\nb: {<<: *a, budget: 1}"))
	require.Equal(t, 2.5, projects["My.Shop"].Budget)
	require.Equal(t, 1.0, projects["b"].Budget)
	require.True(t, projects["b"].Push)
	require.Equal(t, Redacted, d.scrubber.Redact("hush"))
	require.ErrorContains(t, d.set(field, "", `{"a": {"budgt": 1}}`), "a: line 1: budgt is not a setting; did you mean budget?")
}

func TestManualListsEverySetting(t *testing.T) {
	manual, err := os.ReadFile("../docs/configuration.md")
	require.NoError(t, err)
	for _, s := range settingsOf(reflect.ValueOf(&Config{}).Elem(), "") {
		row := "| `" + s.key + "` | `" + s.env + "` |"
		if value := s.tag.Get("default"); value != "" {
			row += " `" + value + "`"
		}
		if !strings.Contains(string(manual), row) {
			t.Errorf("docs/configuration.md needs a row that starts: %s", row)
		}
	}
}
