package plugin

import (
	"path"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"bdx/models"
)

// What passes has safe names, names only its own files, and cannot choose its lane or forge a line of its review.
func FuzzManifest(f *testing.F) {
	f.Add("name: Clock\nversion: 1.10\ndescription: \"a\\nb\"\ncapabilities: [issues.list]\nartifacts:\n- {kind: panel, name: p, file: '.\\ui\\p.html'}\n")
	f.Add("name: a\nversion: 1\ndependencies: [b]\nartifacts:\n- &x {kind: provider, name: a, run: [./agent.sh], env: [KEY]}\n- {kind: command, name: c, file: c.wasm, text: Q}\n")
	f.Add("name: a\nversion: 1\nartifacts: [null, {kind: panel, name: p, file: ../p.html}]\n---\nx\n")
	f.Fuzz(func(t *testing.T, text string) {
		src := source{"plugin.yaml": {data: []byte(text)}, "ui/p.html": {}, "agent.sh": {executable: true}, "c.wasm": {data: []byte("\x00asm")}}
		m, err := src.manifest()
		if err != nil {
			return
		}
		require.Subset(t, models.PluginCapabilities, m.Capabilities)
		require.NotEmpty(t, m.Artifacts)
		for _, a := range m.Artifacts {
			require.True(t, filepath.IsLocal(m.Name+a.Name) && !strings.ContainsAny(m.Name+a.Name+m.Version, "/ "))
			require.False(t, strings.ContainsFunc(m.Description+a.Summary, unicode.IsControl))
			require.Equal(t, models.Lanes[a.Kind], a.Lane)
			for _, word := range a.Run {
				if strings.HasPrefix(word, "./") {
					require.Contains(t, src, path.Clean(word))
				}
			}
			if a.Kind != models.ArtifactProvider {
				require.Contains(t, src, a.File)
			}
		}
	})
}
