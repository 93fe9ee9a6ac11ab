package limits

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
	"bdx/server/api"
)

// plugin has as much of each thing as it says.
type plugin struct{ files, bytes, manifest, artifacts, description int }

func (p plugin) write(t *testing.T) string {
	dir := t.TempDir()
	manifest := "name: large\nversion: 1.0.0\ndescription: " + text(p.description) + "\nartifacts:\n"
	for n := range p.artifacts {
		manifest += fmt.Sprintf("- {kind: panel, name: p%d, file: 0.html}\n", n)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "plugin.yaml"), []byte(padded(manifest, p.manifest)), 0o600))
	for n := range p.files - 1 {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(n, ".html")), nil, 0o600))
	}
	require.NoError(t, os.Truncate(filepath.Join(dir, "1.html"), int64(p.bytes-p.manifest)))
	return dir
}

func TestTheLargestPluginInstalls(t *testing.T) {
	t.Parallel()
	s := startPlain(t)
	await := func(c models.Call, wanted func(models.Call) bool) models.Call {
		harness.Eventually(t, func() error {
			answer, err := s.Client.Call(t.Context(), c.ID, false)
			if c = answer.Call; err == nil && !wanted(c) {
				err = fmt.Errorf("the call is still %s", c.Status)
			}
			return err
		})
		return c
	}
	install := func(p plugin) models.Call {
		input, err := json.Marshal(models.PluginArgs{Path: p.write(t)})
		require.NoError(t, err)
		answer, err := s.Client.CallTool(t.Context(), api.CallRequest{Tool: models.ToolPluginInstall, Input: input})
		require.NoError(t, err)
		return await(answer.Call, func(c models.Call) bool { return c.AtRest() })
	}
	largest := plugin{files: 1000, bytes: 32 << 20, manifest: 16 << 10, artifacts: 10, description: 200}
	for cause, grow := range map[string]func(*plugin){
		"more than 1000 files": func(p *plugin) { p.files++ },
		"more than 32 MiB":     func(p *plugin) { p.bytes++ },
		"larger than 16 KiB":   func(p *plugin) { p.manifest++ },
		"artifacts":            func(p *plugin) { p.artifacts++ },
		"description":          func(p *plugin) { p.description++ },
	} {
		past := largest
		grow(&past)
		assert.Contains(t, install(past).Error, cause)
	}

	c := install(largest)
	require.NotNil(t, c.Approval, c.Error)
	s.CLI(t, "approve", c.Approval.ID)
	c = await(c, func(c models.Call) bool { return c.Status.Final() })
	assert.Equal(t, models.Succeeded, c.Status, c.Error)
}
