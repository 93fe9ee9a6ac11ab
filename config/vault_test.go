package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zalando/go-keyring"
)

const savedToken = "xoxb-0123456789"

func openVault(t *testing.T, cfg *Config) *Vault {
	t.Helper()
	cfg.Scrubber = NewScrubber()
	v, err := OpenVault(cfg)
	require.NoError(t, err)
	return v
}

func TestSavedSecretsOutliveARestart(t *testing.T) {
	for name, c := range map[string]struct {
		store   string
		keyring error
		want    Origin
	}{
		"keyring":        {"keyring", nil, FromKeyring},
		"no keyring":     {"keyring", errors.New("no bus"), FromFile},
		"scratch folder": {"auto", nil, FromFile},
	} {
		t.Run(name, func(t *testing.T) {
			if keyring.MockInit(); c.keyring != nil {
				keyring.MockInitWithError(c.keyring)
			}
			cfg := &Config{DataDir: t.TempDir(), SecretStore: c.store}
			v := openVault(t, cfg)
			changed := v.Changed()
			require.NoError(t, v.Save(SlackBotToken, " "+savedToken+"\r\n"))
			<-changed
			require.Equal(t, Redacted, cfg.Scrubber.Redact(savedToken))

			v = openVault(t, cfg)
			value, err := v.Get(SlackBotToken).Value()
			require.NoError(t, err)
			require.Equal(t, savedToken, value)
			require.Equal(t, c.want, v.Origin(SlackBotToken))
			require.Equal(t, Redacted, cfg.Scrubber.Redact(savedToken))

			path := filepath.Join(cfg.DataDir, "secrets.json")
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Equal(t, c.want == FromFile, strings.Contains(string(text), savedToken))
			info, err := os.Stat(path)
			require.NoError(t, err)
			require.Equal(t, os.FileMode(0o600), info.Mode())

			require.NoError(t, v.Save(SlackBotToken, ""))
			require.False(t, openVault(t, cfg).Get(SlackBotToken).Configured())
			_, err = keyring.Get(v.service(), SlackBotToken)
			require.Error(t, err)
		})
	}
}

func TestASettingOutranksASavedSecret(t *testing.T) {
	cfg := &Config{DataDir: t.TempDir(), SecretStore: "file"}
	require.NoError(t, openVault(t, cfg).Save(SlackBotToken, savedToken))
	cfg.Slack.BotToken = NewSecret("from-configuration")
	v := openVault(t, cfg)
	value, _ := v.Get(SlackBotToken).Value()
	require.Equal(t, "from-configuration", value)
	require.ErrorContains(t, v.Save(SlackBotToken, savedToken), "outranks")
	require.ErrorContains(t, v.Save(SlackAppToken, "short"), "8 to 2000")
}
