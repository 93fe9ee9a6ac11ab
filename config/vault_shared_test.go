package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zalando/go-keyring"
)

func TestMachinesShareSavedSecrets(t *testing.T) {
	keyring.MockInit()
	alone := &Config{DataDir: t.TempDir(), SecretStore: "keyring"}
	require.NoError(t, openVault(t, alone).Save("moved", savedToken))
	first := &Config{DataDir: alone.DataDir, SecretsDir: t.TempDir(), DatabaseURL: NewSecret("postgres://"), Scrubber: NewScrubber()}
	second := &Config{DataDir: t.TempDir(), SecretsDir: first.SecretsDir, DatabaseURL: first.DatabaseURL}
	require.NoError(t, ShareSecrets(first))
	a, b := openVault(t, first), openVault(t, second)

	changed := b.Changed()
	require.NoError(t, a.Save("from a", strings.ToUpper(savedToken)))
	require.NoError(t, b.Save("from b", savedToken))
	<-changed
	for _, name := range []string{"moved", "from a", "from b"} {
		assert.Equal(t, []Origin{FromFile, FromFile}, []Origin{a.Origin(name), b.Origin(name)}, name)
	}
	assert.Equal(t, Redacted, second.Scrubber.Redact(strings.ToUpper(savedToken)))
}
